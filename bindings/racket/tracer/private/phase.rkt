#lang racket/base
;; Phases, and running one. This is the hot path.

(require (for-syntax racket/base)
         racket/fixnum
         "error.rkt"
         "fast-path.rkt"
         "ffi.rkt"
         "lane.rkt"
         "runner.rkt"
         "tracer.rkt")

;; Every export checks its arguments itself.
(#%declare #:unsafe)

(provide phase?
         make-phase
         run-phase
         call-with-phase
         call-with-phase-running
         let/phase
         with-phase-running)

(struct phase (tracer
               handle
               fast-path              ; or #f
               [last-lane #:mutable]) ; of the last thread that ran it
  #:authentic #:sealed)

(define (make-phase who tracer name group file line)
  (define handle
    (handle-or-raise who (tracer_phase_define_at (tracer-handle tracer) name group file line)))
  (define fast-path
    (and (not (tracer-allocation tracer))
         (make-fast-path handle
                         (λ () (record! tracer_track_reenter new 1))
                         (λ () (record! tracer_track_end new -1)))))
  (define new (phase tracer handle fast-path no-lane))
  new)

;; Checking a guess is cheaper than finding the lane, since the processor goes ahead meanwhile.
(define-syntax-rule (lane-for phase)
  (let ([guess (phase-last-lane phase)])
    (if (own-lane? guess) guess (find-and-remember-lane! phase))))

(define (find-and-remember-lane! phase)
  (define lane (current-lane (phase-tracer phase)))
  (unless (lane-borrowed? lane) (set-phase-last-lane! phase lane))
  lane)

;; Each event asks for its lane, since a continuation may take a body to another thread.
(define (record! event phase depth-change)
  (define lane (lane-for phase))
  (define counter (tracer-allocation (phase-tracer phase)))
  (when counter (charge-allocation! lane counter))
  (event (lane-track lane) (phase-handle phase))
  (set-lane-depth! lane (fx+ (lane-depth lane) depth-change))
  (release-lane! lane (phase-tracer phase)))

;; What the process allocated since the lane's last begin or end goes to the phase that is open.
(define (charge-allocation! lane counter)
  (define now (current-memory-use 'cumulative))
  (when (fx> (lane-depth lane) 0)
    (tracer_track_add (lane-track lane) counter (- now (lane-allocated lane))))
  (set-lane-allocated! lane now))

(define (run-with-dynamic-wind phase thunk)
  (define entry tracer_track_begin)
  (dynamic-wind (λ ()
                  (record! entry phase 1)
                  (set! entry tracer_track_reenter))
                thunk
                (λ () (record! tracer_track_end phase -1))))

;; The fast path does not keep up a lane's depth, which only allocation and futures need.
;; A macro, to save with-phase a call.
(define-syntax-rule (run-phase phase-expr thunk-expr)
  (let* ([phase phase-expr]
         [thunk thunk-expr]
         [lane (and (phase-fast-path phase) (lane-for phase))])
    (if (and lane (not (lane-borrowed? lane)))
        ((phase-fast-path phase) (lane-track lane) thunk)
        (run-with-dynamic-wind phase thunk))))

(define (call-with-phase tracer name proc #:group [group #f])
  (check 'call-with-phase tracer? tracer)
  (check 'call-with-phase string? name)
  (check 'call-with-phase string? (or group "") "(or/c string? #f)")
  (check-procedure 'call-with-phase 1 proc)
  (proc (make-phase 'call-with-phase tracer name group #f 0)))

(define (call-with-phase-running phase thunk)
  (check 'call-with-phase-running phase? phase)
  (check-procedure 'call-with-phase-running 0 thunk)
  (run-phase phase (λ () (thunk))))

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
