#lang racket/base
;; Spans and channels.

(require rackunit
         tracer
         "support.rkt")

(test-case "spans overlap, have parents, and end in any thread"
  (define profile
    (profiled [tracer ""]
      (let/phase tracer [query "query"]
        (define requests (for/list ([_ 3]) (span-begin "request")))
        (define child (span-begin query (car requests)))
        (annotate-span! child "rows" 3)
        (sleep 0.05)
        (thread-wait (thread (λ () (for-each span-end! requests) (span-end! child)))))))
  (define request (row profile 'phases "request"))
  (check-equal? (hash-ref request 'calls) 3)
  (check >= (hash-ref request 'total_ns) 150e6)
  (check >= (- (hash-ref request 'total_ns) (hash-ref request 'self_ns)) 49e6)
  (check-equal? (map (λ (key) (hash-ref profile key)) '(unclosed stray_ends lost_events)) '(0 0 0)))

(test-case "a message joins the lanes of two threads"
  (define jobs (make-trace-channel "jobs"))
  (define profile
    (profiled [_ ""]
      (define worker (thread (λ () (for ([_ 2]) (trace-receive! jobs (thread-receive))))))
      (for ([id (list 1 (sub1 (expt 2 64)))])
        (trace-send! jobs id 10)
        (thread-send worker id))
      (thread-wait worker)
      (trace-send! jobs 3)))
  (check-equal? (map (λ (key) (hash-ref (row profile 'channels "jobs") key)) '(messages unmatched))
                '(2 1)))

(test-case "with no tracer they do nothing, and still check their arguments"
  (define span (span-begin "request" (span-begin "parent")))
  (check-true (span? span))
  (check-true (void? (span-end! span)))
  (define jobs (make-trace-channel "jobs"))
  (for ([call (list (λ () (span-begin 'request)) (λ () (span-begin "a" 1)) (λ () (span-end! #f))
                    (λ () (trace-send! jobs -1)) (λ () (trace-send! jobs 1 (expt 2 64)))
                    (λ () (trace-receive! "jobs" 1)) (λ () (make-trace-channel 'jobs)))])
    (check-exn exn:fail:contract? call)))
