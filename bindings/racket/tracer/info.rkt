#lang info

(define compile-omit-paths '("tests"))
(define scribblings '(("scribblings/tracer.scrbl" () (tool-library))))
(define raco-commands
  '(("tracer" (submod tracer/run main) "run a program, and report where its time went" #f)))
