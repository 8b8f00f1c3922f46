#lang racket/base
;; `make install` puts the folders that it installs libtracer and its command into here.

(provide libdir
         bindir)

(define libdir #f)
(define bindir #f)
