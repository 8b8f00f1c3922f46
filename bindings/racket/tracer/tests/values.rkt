#lang racket/base
;; Counters, gauges, annotations, pausing and the call graph.

(require rackunit
         tracer
         "support.rkt")

(define rows (make-counter "rows" #:unit "rows"))
(define level (make-gauge "level"))

(test-case "values go to the phase that is open in their own thread"
  (define trace
    (traced [_]
      (with-phase "main"
        (thread-wait (thread (λ () (with-phase "other" (counter-add! rows 5)))))
        (gauge-set! level 1/4)
        (annotate-phase! "file" (string->path "λ.rkt")))))
  (check-equal? (trace-notes trace)
                (list (note '("other") "rows" 5)
                      (note '("main") "level" 0.25)
                      (note '("main") "file" "λ.rkt"))))

(test-case "a counter serves one tracer after another, and does nothing between them"
  (for ([amount (list 1 (- (expt 2 62)))])
    (counter-add! rows 100)
    (check-equal? (trace-notes (traced [_] (counter-add! rows amount)))
                  (list (note '() "rows" amount)))))

(test-case "a phase is recorded if it began while recording"
  (define trace
    (traced [tracer #:options "paused"]
      (check-equal? (tracer-option tracer "paused") "on")
      (check-exn exn:fail:tracer? (λ () (tracer-option tracer "bogus")))
      (with-phase "early"
        (tracer-resume! tracer)
        (with-phase "kept" (tracer-pause! tracer) (with-phase "late" (void))))))
  (check-equal? (paths trace) '("kept"))
  (check-repairs trace 0))

(test-case "the call graph agrees with the trace"
  (define graph #f)
  (define trace
    (traced [tracer]
      (with-phase "a" #:group "g" (for ([_ 3]) (with-phase "b" (counter-add! rows 2) (sleep 0.01))))
      (with-phase "c" (set! graph (tracer-call-graph tracer)))))
  (define (phases node)
    (filter (λ (child) (not (equal? (call-node-group child) "gc"))) (call-node-children node)))
  (define (outline node)
    (list* (call-node-name node) (call-node-group node) (call-node-calls node)
           (hash-ref (call-node-counters node) "rows" 0)
           (map outline (phases node))))
  (check-equal? (map outline (phases graph)) '(("a" "g" 1 6 ("b" #f 3 6)) ("c" #f 1 0)))
  (define a (car (phases graph)))
  (define slice (car (named trace "a")))
  (check-= (call-node-total-ns a) (duration slice) (* 0.01 (duration slice)))
  (check <= (+ (call-node-self-ns a) (call-node-total-ns (car (phases a)))) (call-node-total-ns a))
  (check-equal? (list (call-node-file a) (call-node-line a))
                (list (slice-file slice) (slice-line slice))))
