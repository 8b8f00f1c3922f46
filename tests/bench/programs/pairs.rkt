#lang racket/base
;; racket pairs.rkt FORM PAIRS times one way of running an empty phase, into the base "trace".

(require ffi/unsafe
         tracer)

(define (report-time pairs run)
  (collect-garbage)
  (define start (current-inexact-monotonic-milliseconds))
  (run)
  (printf "pair_ns ~a\n" (/ (* 1e6 (- (current-inexact-monotonic-milliseconds) start)) pairs)))

(define-syntax-rule (repeat pairs body)
  (report-time pairs (λ () (for ([_ (in-range pairs)]) body))))

;; The binding that one would write first. It is wrong for escapes, generators and threads.
(define (plain-binding pairs)
  (define library (ffi-lib "libtracer" '("1")))
  (define open (get-ffi-obj "tracer_open" library (_fun _string _string -> _pointer)))
  (define close (get-ffi-obj "tracer_close" library (_fun _pointer -> _int)))
  (define define-phase
    (get-ffi-obj "tracer_phase_define" library (_fun _pointer _string -> _pointer)))
  (define begin-phase (get-ffi-obj "tracer_phase_begin" library (_fun _pointer -> _void)))
  (define end-phase (get-ffi-obj "tracer_phase_end" library (_fun _pointer -> _void)))
  (define (call-with-phase-running phase thunk)
    (begin-phase phase)
    (begin0 (with-handlers ([(λ (_) #t) (λ (raised) (end-phase phase) (raise raised))]) (thunk))
            (end-phase phase)))
  (define tracer (open "trace" #f))
  (define phase (define-phase tracer "work"))
  (repeat pairs (call-with-phase-running phase void))
  (void (close tracer)))

(module+ main
  (define pairs (string->number (vector-ref (current-command-line-arguments) 1)))
  (case (vector-ref (current-command-line-arguments) 0)
    [("with-phase-running")
     (let/tracer [tracer "trace"]
       (let/phase tracer [phase "work"]
         (repeat pairs (with-phase-running phase (void)))))]
    [("with-phase") (let/tracer [_ "trace"] (repeat pairs (with-phase "work" (void))))]
    [("no-tracer") (repeat pairs (with-phase "work" (void)))]
    [("plain") (plain-binding pairs)]))
