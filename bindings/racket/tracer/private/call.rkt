#lang racket/base
;; Running a body as a phase. This is the hot path.
;;
;; A body is not in tail position, since its phase has yet to end. So that loops run in constant
;; space all the same, a body is marked, and a phase that finds itself the last thing in one knows
;; the chain of tail calls that led to it. If it is new to that chain it nests as any other. Else it
;; takes the place of the innermost phase, and its own body is a true tail call.

(require "events.rkt"
         "fast-path.rkt"
         "ffi.rkt"
         "lane.rkt"
         "runner.rkt"
         "suspension.rkt"
         "tracer.rkt")

(#%declare #:unsafe)

(provide (struct-out phase)
         run-phase)

(struct phase (tracer
               handle
               [off? #:mutable]) ; skipped or throttled, which is for good
  #:authentic #:sealed)

(struct call (first             ; the handle of the phase that made it
              outer             ; the call whose body ended with this one, or #f
              [phase #:mutable] ; that is running in it now
              [track #:mutable]); while it is on the fast path and has never been left; else #f
  #:authentic #:sealed)

(define call-key (string->uninterned-symbol "call"))

(define (run-phase phase thunk)
  (if (phase-off? phase)
      (thunk)
      (call-with-immediate-continuation-mark
       call-key
       (λ (outer)
         (cond
           [(and outer (in-chain? outer (phase-handle phase))) (take-place! outer phase) (thunk)]
           [else
            (define tracer (phase-tracer phase))
            (define lane (and fast-path? (not (tracer-watchful? tracer)) (lane-for tracer)))
            (if (and lane (not (lane-borrowed? lane)))
                (run-quickly (call (phase-handle phase) outer phase (lane-track lane)) thunk)
                (run-with-dynamic-wind (call (phase-handle phase) outer phase #f) thunk))])))))

(define (in-chain? link handle)
  (and link (or (eqv? (call-first link) handle) (in-chain? (call-outer link) handle))))

(define (enter-call! self again?)
  (define phase (call-phase self))
  (enter! (phase-tracer phase) (phase-handle phase) again?))

(define (leave-call! self)
  (define phase (call-phase self))
  (leave! (phase-tracer phase) (phase-handle phase)))

(define-syntax-rule (run-quickly new thunk)
  (let* ([self new]
         [winders (fast-enter! (call-track self)
                               (call-first self)
                               (λ () (set-call-track! self #f) (enter-call! self #t))
                               (λ () (leave-call! self)))])
    (define-syntax-rule (finish!)
      (if (call-track self)
          (fast-leave! (call-track self) (phase-handle (call-phase self)) winders)
          (begin (leave-call! self) (set-winders! winders))))
    (call-with-values (λ () (with-continuation-mark call-key self (thunk)))
                      (case-lambda
                        [(result) (finish!) result]
                        [results (finish!) (apply values results)]))))

(define (run-with-dynamic-wind self thunk)
  (define lane #f)
  (define (body) (with-continuation-mark call-key self (thunk)))
  (dynamic-wind (λ () (set! lane (enter-call! self (and lane #t))))
                (λ () (if (lane-borrowed? lane)
                          (call-suspendably lane (phase-tracer (call-phase self)) body)
                          (body)))
                (λ () (leave-call! self) (ask-if-off! (call-phase self)))))

(define (take-place! self phase)
  (define old (call-phase self))
  (cond
    [(and (call-track self) (eq? (phase-tracer old) (phase-tracer phase)))
     (fast-swap! (call-track self) (phase-handle old) (phase-handle phase))
     (set-call-phase! self phase)]
    [else
     (without-breaks (λ ()
                       (swap! (phase-tracer old) (phase-handle old)
                              (phase-tracer phase) (phase-handle phase))
                       (set-call-track! self #f)
                       (set-call-phase! self phase)
                       (ask-if-off! old)))]))

(define (ask-if-off! phase)
  (when (tracer-throttles? (phase-tracer phase))
    (set-phase-off?! phase (eq? (tracer_phase_is_off (phase-handle phase)) 1))))

;; Unlike parameterize-break, this does not block a future.
(define (without-breaks thunk)
  (dynamic-wind thunk void void))
