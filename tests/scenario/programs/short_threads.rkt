#lang racket/base
;; racket short_threads.rkt BATCHES runs batches of 100 threads, and kills ten of each inside a phase.
;; It prints the memory in use after a fifth of them and at the end.

(require tracer)

(define batches (string->number (vector-ref (current-command-line-arguments) 0)))

(define (run-batch)
  (define inside (make-semaphore))
  (define (finish) (with-phase "finished" (semaphore-post inside) (thread-receive)))
  (define (hang) (with-phase "killed" (semaphore-post inside) (sync never-evt)))
  (define finishers (for/list ([_ 90]) (thread finish)))
  (define victims (for/list ([_ 10]) (thread hang)))
  (for ([_ 100]) (semaphore-wait inside))
  (for-each kill-thread victims)
  (for ([each finishers]) (thread-send each 'go))
  (for-each thread-wait finishers))

(define (print-memory when)
  (collect-garbage)
  (collect-garbage)
  (define status (call-with-input-file "/proc/self/status"
                   (λ (in) (regexp-match #px"VmRSS:\\s*(\\d+)" in))))
  (printf "~a_heap ~a\n~a_resident_kib ~a\n" when (current-memory-use) when (cadr status)))

(define early (quotient batches 5))
(for ([_ early]) (run-batch))
(print-memory "early")

(define start (current-inexact-monotonic-milliseconds))
(for ([_ (- batches early)]) (run-batch))
(printf "thread_ns ~a\n"
        (/ (* 1e6 (- (current-inexact-monotonic-milliseconds) start)) (* 100 (- batches early))))
(print-memory "late")
