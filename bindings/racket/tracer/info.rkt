#lang info

(define compile-omit-paths '("tests"))
(define scribblings '(("scribblings/tracer.scrbl" () (tool-library))))
