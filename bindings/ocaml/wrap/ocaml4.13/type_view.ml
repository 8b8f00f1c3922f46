let desc type_ = (Btype.repr type_).desc
