#lang racket/base
;; Pauses and allocation.

(require racket/list
         rackunit
         tracer
         "support.rkt")

;; Much of what it allocates survives, so the collector has work to do.
(define (churn)
  (define kept (make-vector 40 #f))
  (for ([index 200])
    (vector-set! kept (modulo index 40) (make-list 50000 index))))

(define (total-ms slices)
  (/ (apply + (map duration slices)) 1e6))

(define (pauses-in trace name)
  (define phase (car (named trace name)))
  (filter (λ (pause) (< (slice-begin phase) (slice-begin pause) (slice-end phase)))
          (trace-pauses trace)))

(define (child node name)
  (findf (λ (child) (equal? (call-node-name child) name)) (call-node-children node)))

(test-case "pauses add up to Racket's own figure, and fall in the phase that allocated"
  (define-values (results cpu real gc overhead graph) (values #f #f #f #f #f #f))
  (define trace
    (traced [tracer]
      (with-phase "idle" (sleep 0.01))
      (set!-values (results cpu real gc) (with-phase "churn" (time-apply churn '())))
      (set! overhead (tracer-gc-overhead tracer))
      (set! graph (tracer-call-graph tracer))))
  (define recorded (total-ms (pauses-in trace "churn")))
  ;; Racket's figure is CPU time. Ours also holds whatever time a busy machine took away.
  (check <= (* 0.9 gc) recorded)
  (check <= recorded (+ (* 1.1 gc) (max 0 (- real cpu))))
  (for ([name '("churn" "idle")])
    (check-= (/ (call-node-gc-ns (child graph name)) 1e6) (total-ms (pauses-in trace name)) 1))
  (check < 0.05 overhead)
  (check <= overhead (* 1.05 (/ (total-ms (trace-pauses trace)) real))))

(test-case "a pause has the clock's resolution, and is recorded while phases are paused"
  (define trace (traced [tracer #:options "paused"] (for ([_ 5]) (collect-garbage 'minor))))
  (check >= (length (trace-pauses trace)) 5)
  (check-true (for/or ([pause (trace-pauses trace)]) (positive? (modulo (duration pause) 1000)))))

(test-case "the option allocation counts bytes by phase"
  (define megabyte 1000000)
  (define kept #f)
  (define (allocate megabytes) (set! kept (make-bytes (* megabytes megabyte))))
  (define graph #f)
  (define trace
    (traced [tracer #:options "allocation"]
      (allocate 9)
      (with-phase "outer" (allocate 1) (with-phase "inner" (allocate 4)) (allocate 2))
      (set! graph (tracer-call-graph tracer))))
  (check-= (hash-ref (call-node-counters (child graph "outer")) "allocated_bytes")
           (* 7 megabyte)
           (/ megabyte 4))
  ;; The trace holds running sums.
  (check-equal? (for/list ([note (trace-notes trace)])
                  (list (note-path note) (round (/ (note-value note) megabyte))))
                '((("outer") 1) (("outer" "inner") 5) (("outer") 7))))

(test-case "allocation is not counted unless it is asked for"
  (check-equal? (trace-notes (traced [tracer] (with-phase "a" (make-bytes 1000)))) '()))
