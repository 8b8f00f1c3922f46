#lang racket/base
;; Steering a tracer and looking into it while it records.

(require ffi/unsafe/atomic
         "error.rkt"
         "ffi.rkt"
         "tracer.rkt")

(provide tracer-pause!
         tracer-resume!
         tracer-option
         tracer-gc-overhead
         tracer-call-graph
         (struct-out call-node))

(define (checked-handle who tracer)
  (check who tracer? tracer)
  (tracer-handle tracer))

(define (tracer-pause! tracer)
  (tracer_pause (checked-handle 'tracer-pause! tracer)))

(define (tracer-resume! tracer)
  (tracer_resume (checked-handle 'tracer-resume! tracer)))

(define (tracer-option tracer key)
  (define handle (checked-handle 'tracer-option tracer))
  (check 'tracer-option string? key)
  (call-as-atomic
   (λ () (or (tracer_option handle key) (raise-tracer-error 'tracer-option (tracer_error))))))

(define (window? seconds)
  (and (real? seconds) (<= 0 seconds 900)))

(define (tracer-gc-overhead tracer [seconds 0])
  (define handle (checked-handle 'tracer-gc-overhead tracer))
  (check 'tracer-gc-overhead window? seconds "(real-in 0 900)")
  (tracer_gc_overhead handle (real->double-flonum seconds)))

(struct call-node (name group file line calls total-ns self-ns gc-ns counters children)
  #:transparent)

(define (tracer-call-graph tracer)
  (define handle (checked-handle 'tracer-call-graph tracer))
  ;; Atomic, so that killing the thread can't leak the snapshot.
  (call-as-atomic
   (λ ()
     (define snapshot (handle-or-raise 'tracer-call-graph (tracer_snapshot_take handle)))
     (begin0 (snapshot->tree snapshot)
             (tracer_snapshot_free snapshot)))))

;; A parent comes before its children, so going backwards finds a node's children already made.
(define (snapshot->tree snapshot)
  (define size (tracer_snapshot_size snapshot))
  (define children (make-vector size '()))
  (for/last ([index (in-range (sub1 size) -1 -1)])
    (define node (read-node (tracer_snapshot_node snapshot index)))
    (define tree (convert node (vector-ref children index)))
    (unless (zero? index)
      (define parent (c-node-parent node))
      (vector-set! children parent (cons tree (vector-ref children parent))))
    tree))

(define (convert node children)
  (define (unless-empty text) (and (not (equal? text "")) text))
  (define counters
    (for/fold ([sums (hash)]) ([index (in-range (c-node-counter-count node))])
      (define amount (read-amount (c-node-counters node) index))
      (hash-update sums (c-amount-name amount) (λ (sum) (+ sum (c-amount-amount amount))) 0)))
  (call-node (c-node-name node)
             (unless-empty (c-node-group node))
             (unless-empty (c-node-file node))
             (and (positive? (c-node-line node)) (c-node-line node))
             (c-node-calls node)
             (c-node-total-ns node)
             (c-node-self-ns node)
             (c-node-gc-ns node)
             counters
             children))
