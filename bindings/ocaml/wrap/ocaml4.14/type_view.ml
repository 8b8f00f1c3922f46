let desc = Types.get_desc
