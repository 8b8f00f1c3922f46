let () = assert (Test_ppx.add 1 1 = 2) (* Linking the module runs its tests. *)
