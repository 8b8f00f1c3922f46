let () = print_endline "skipped: the tests of tracer.ppx need ppxlib"
