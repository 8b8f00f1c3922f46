#lang racket/base
;; Redex's model of R6RS Scheme, on its own tests.

(require redex/examples/r6rs/r6rs-tests)

(main)
