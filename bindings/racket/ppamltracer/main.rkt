#lang racket/base
;; The interface of ppamltracer. Its users' scripts read classic OTF, so that is written too.

(require tracer/private/error
         tracer/private/open
         tracer/private/phase
         tracer/private/tracer)

(provide tracer? call-with-tracer let/tracer
         phase? call-with-phase let/phase call-with-phase-running with-phase-running)

(define call-with-tracer
  (case-lambda
    [(proc)
     (check-procedure 'call-with-tracer 1 proc)
     (define base (getenv "PPAMLTRACER_TRACE_BASE"))
     (unless (path-string? base)
       (raise-tracer-error 'call-with-tracer
                           "PPAMLTRACER_TRACE_BASE is unset or empty; set it, or give a base"))
     (call-with-tracer base proc)]
    [(base proc)
     (check 'call-with-tracer path-string? base)
     (call-with-new-tracer 'call-with-tracer base '("output=otf2+otf" "output=otf2") proc)]))

(define-let/tracer let/tracer call-with-tracer)
