#lang racket/base
;; Spans: work that overlaps, and may end in another thread than it began in.

(require "call.rkt"
         "error.rkt"
         "ffi.rkt"
         "phase.rkt"
         "tracer.rkt")

(provide span?
         span-begin
         span-end!
         annotate-span!)

;; `tracer` is a handle. Both are 0 for a span that began with no tracer.
(struct span (tracer id) #:authentic)

(define (span-begin phase-or-name [parent #f])
  (check 'span-begin (λ (given) (or (phase? given) (string? given))) phase-or-name
         "(or/c phase? string?)")
  (when parent (check 'span-begin span? parent "(or/c span? #f)"))
  (define phase
    (if (phase? phase-or-name)
        phase-or-name
        (let ([tracer (current-tracer)])
          (and tracer (make-phase 'span-begin tracer phase-or-name #f #f 0)))))
  (cond
    [phase
     (define tracer (tracer-handle (phase-tracer phase)))
     (define parent-id (if (and parent (eqv? (span-tracer parent) tracer)) (span-id parent) 0))
     (span tracer (tracer_span_begin (phase-handle phase) parent-id))]
    [else (span 0 0)]))

(define (span-end! span)
  (check 'span-end! span? span)
  (tracer_span_end (span-tracer span) (span-id span))
  (void))

(define (annotate-span! span key value)
  (check 'annotate-span! span? span)
  (check 'annotate-span! string? key)
  (unless (eqv? (span-id span) 0)
    (tracer_span_annotate (span-tracer span) (span-id span) key (format "~a" value))))
