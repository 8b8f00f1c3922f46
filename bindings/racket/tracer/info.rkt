#lang info

(define scribblings '(("scribblings/tracer.scrbl" () (tool-library))))
