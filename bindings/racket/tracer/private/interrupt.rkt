#lang racket/base
;; Ctrl-C. Racket turns it into an exception and leaves in good order, so C sees nothing amiss.

(require "ffi.rkt")

(provide interruption?
         notice-interruption!)

;; SIGTERM and SIGHUP are how a server is meant to end.
(define (interruption? raised)
  (and (exn:break? raised) (not (exn:break:terminate? raised)) (not (exn:break:hang-up? raised))))

;; Marks the trace if the current thread, or one made by it, fails to catch a break and then exits
;; with an error. The REPL survives a break, and later exits with none.
(define (notice-interruption! handle)
  (define report (uncaught-exception-handler))
  (uncaught-exception-handler
   (λ (raised)
     (when (interruption? raised)
       (define exit (exit-handler))
       (exit-handler (λ (status)
                       (when (and (byte? status) (positive? status)) (tracer_interrupt handle))
                       (exit status))))
     (report raised))))
