#lang racket/base
;; Failures of the C library, and the checks of arguments.

(require (only-in '#%futures current-future)
         ffi/unsafe/atomic
         "ffi.rkt")

(provide (struct-out exn:fail:tracer)
         raise-tracer-error
         log-tracer-error
         handle-or-raise
         check
         check-procedure)

(struct exn:fail:tracer exn:fail () #:transparent)

(define (raise-tracer-error who message)
  (raise (exn:fail:tracer (format "~a: ~a" who message) (current-continuation-marks))))

(define (log-tracer-error message)
  (log-message (current-logger) 'error 'tracer message #f))

;; Evaluates a C call that gives NULL on failure. Racket threads share C's message, so no other may
;; run before it is read.
(define-syntax-rule (handle-or-raise who call)
  (let ([outcome (call-without-switching (λ () (let ([handle call])
                                                 (if (eqv? handle 0) (tracer_error) handle))))])
    (if (string? outcome) (raise-tracer-error who outcome) outcome)))

;; Atomic mode would block a future, which has an OS thread to itself anyway.
(define (call-without-switching thunk)
  (if (current-future) (thunk) (call-as-atomic thunk)))

;; A contract on an export would cost more than recording does.
(define-syntax check
  (syntax-rules ()
    [(_ who valid? value) (check who valid? value (symbol->string 'valid?))]
    [(_ who valid? value expected)
     (unless (valid? value)
       (raise-argument-error who expected value))]))

(define-syntax-rule (check-procedure who arity value)
  (unless (and (procedure? value) (procedure-arity-includes? value arity))
    (raise-argument-error who (format "(procedure-arity-includes/c ~a)" arity) value)))
