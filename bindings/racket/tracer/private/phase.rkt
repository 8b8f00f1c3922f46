#lang racket/base
;; Phases as values.

(require (for-syntax racket/base)
         "call.rkt"
         "error.rkt"
         "ffi.rkt"
         "tracer.rkt")

;; Every export checks its arguments itself.
(#%declare #:unsafe)

(provide phase?
         make-phase
         call-with-phase
         call-with-phase-running
         let/phase
         with-phase-running)

(define (make-phase who tracer name group file line)
  (define handle
    (handle-or-raise who (tracer_phase_define_at (tracer-handle tracer) name group file line)))
  (handle->phase tracer handle))

(define (call-with-phase tracer name proc #:group [group #f])
  (check 'call-with-phase tracer? tracer)
  (check 'call-with-phase string? name)
  (check 'call-with-phase string? (or group "") "(or/c string? #f)")
  (check-procedure 'call-with-phase 1 proc)
  (proc (make-phase 'call-with-phase tracer name group #f 0)))

(define (call-with-phase-running phase thunk)
  (check 'call-with-phase-running phase? phase)
  (check-procedure 'call-with-phase-running 0 thunk)
  (run-phase phase thunk))

(define-syntax (let/phase form)
  (syntax-case form ()
    [(_ tracer [id name option ...] body0 body ...)
     (identifier? #'id)
     (syntax/loc form (call-with-phase tracer name option ... (λ (id) body0 body ...)))]
    [_ (raise-syntax-error
        #f "expected a tracer, a binding and a body, as in (let/phase t [p \"parse\"] body ...)"
        form)]))

(define-syntax-rule (with-phase-running phase-expr body0 body ...)
  (run-checked phase-expr (λ () body0 body ...)))

(define (run-checked phase thunk)
  (check 'with-phase-running phase? phase)
  (run-phase phase thunk))
