#lang racket/base
;; A phase inside every call of two recursive functions: 820 of "fact" and 5,150 of "fib".
;; Usage: racket classic.rkt [BASE]

(require tracer)

(define (fact phase n)
  (with-phase-running phase
    (if (zero? n) 1 (* n (fact phase (- n 1))))))

(define (fib phase n)
  (with-phase-running phase
    (if (< n 2) n (+ (fib phase (- n 1)) (fib phase (- n 2))))))

(define (main tracer)
  (let/phase tracer [phase "fact"]
    (printf "39! = ~a\n" (for/last ([n 40]) (fact phase n))))
  (let/phase tracer [phase "fib"]
    (printf "fib(15) = ~a\n" (for/last ([n 16]) (fib phase n)))))

(module+ main
  (define arguments (current-command-line-arguments))
  (if (zero? (vector-length arguments))
      (call-with-tracer main) ; at $TRACER_BASE
      (call-with-tracer (vector-ref arguments 0) main)))
