#lang racket/base
;; Phases, and running one. This is the hot path.

(require racket/fixnum
         "error.rkt"
         "ffi.rkt"
         "lane.rkt"
         "runner.rkt"
         "tracer.rkt"
         "wind.rkt")

;; Every export checks its arguments itself.
(#%declare #:unsafe)

(provide phase?
         phase-tracer
         make-phase
         run-phase
         call-with-phase
         call-with-phase-running
         let/phase
         with-phase-running)

(struct phase (tracer handle) #:authentic #:sealed)

(define (make-phase who tracer name group file line)
  (phase tracer
         (handle-or-raise who (tracer_phase_define_at (tracer-handle tracer) name group file line))))

;; What the process allocated since the lane's last begin or end goes to the phase that is open.
(define (charge-allocation! lane counter)
  (define now (current-memory-use 'cumulative))
  (when (fx> (lane-depth lane) 0)
    (tracer_track_add (lane-track lane) counter (- now (lane-allocated lane))))
  (set-lane-allocated! lane now))

;; As `wind` asks, no call follows the event.
(define-syntax-rule (record! event phase lane depth-change)
  (let ([counter (tracer-allocation (phase-tracer phase))])
    (when counter (charge-allocation! lane counter))
    (event (lane-track lane) (phase-handle phase))
    (set-lane-depth! lane (fx+ (lane-depth lane) depth-change))))

;; The first slice keeps its lane for its end. A continuation may run later slices in several threads
;; at once, so those look it up again.
(define (run-phase phase thunk)
  (define tracer (phase-tracer phase))
  (define first-lane (current-lane tracer))
  (define slices 0)
  (wind
   (λ ()
     (set! slices (fx+ slices 1))
     (if (eq? slices 1)
         (record! tracer_track_begin phase first-lane 1)
         (let ([lane (current-lane tracer)])
           (record! tracer_track_reenter phase lane 1))))
   thunk
   (λ ()
     (define lane (if (eq? slices 1) first-lane (current-lane tracer)))
     (record! tracer_track_end phase lane -1)
     (release-lane! lane tracer))))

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

(define-syntax-rule (let/phase tracer [id name option ...] body0 body ...)
  (call-with-phase tracer name option ... (λ (id) body0 body ...)))

(define-syntax-rule (with-phase-running phase-expr body0 body ...)
  (let ([phase phase-expr])
    (check 'with-phase-running phase? phase)
    (run-phase phase (λ () body0 body ...))))
