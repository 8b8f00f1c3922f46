#lang racket/base
;; `make install` puts the folder that it installs libtracer into here.

(provide libdir)

(define libdir #f)
