#lang racket/base
;; Sampling the stacks of a program's threads, from a thread of our own.
;;
;; That runs only at the end of another's turn. So a stack stands for all the CPU time that its thread
;; has had since it was last looked at, and a thread that has had none is not looked at.

(require ffi/unsafe
         "../ffi.rkt"
         "../lane.rkt"
         "../tracer.rkt"
         "frames.rkt")

(provide start-sampler!)

;; An account of CPU time, in milliseconds: how much of it has gone into samples, on which track.
(struct account (name [sampled #:mutable] [track #:mutable]))

;; However many and deep the stacks are, sampling takes no more than this share of the time.
(define most-overhead 1/10)

;; Samples the current thread, and those that are made under the custodian that this makes current.
(define (start-sampler! tracer rate name-of)
  (define handle (tracer-handle tracer))
  (define period (round (/ 1000 rate)))
  (define frames (make-frames handle name-of))
  (define main (current-thread))
  (define superior (current-custodian))
  (define custodian (make-custodian))
  (define accounts (make-hasheq `((,main . ,(account "main" (current-process-milliseconds main) 0)))))
  (define collector (account #f (current-gc-milliseconds) 0))
  (define others (account "(ended threads and the scheduler)" (current-process-milliseconds) 0))
  (define own (account #f 0 0))
  (define buffer (malloc (add1 deepest-stack) _uintptr 'raw))

  ;; How many more samples the account is due, once it has come to `ms`.
  (define (due account ms)
    (max 0 (quotient (- ms (account-sampled account)) period)))

  (define (settle! account count)
    (set-account-sampled! account (+ (account-sampled account) (* count period))))

  (define (record! account depth count)
    (when (positive? count)
      (when (eqv? (account-track account) 0)
        (set-account-track!
         account (tracer_sample_track_open handle (account-name account) (* period 1000000))))
      (tracer_track_sample (account-track account) buffer depth count)))

  ;; The collector runs in the turn of the thread that called for it.
  (define (sample! account depth count)
    (define collecting (min count (due collector (current-gc-milliseconds))))
    (ptr-set! buffer _uintptr depth (collector-frame frames))
    (record! account depth (- count collecting))
    (record! account (add1 depth) collecting)
    (settle! collector collecting)
    (settle! account count)
    (unless (eq? account others) (settle! others count)))

  (define (threads-due)
    (for*/list ([thread (in-list (cons main (threads-under custodian superior)))]
                [account (in-value (hash-ref! accounts thread
                                              (λ () (account (thread-name thread) 0 0))))]
                [count (in-value (due account (current-process-milliseconds thread)))]
                #:when (positive? count))
      (cons count thread)))

  (define (sample-all!)
    (for ([each (in-list (sort (threads-due) > #:key car))])
      (define context (continuation-mark-set->context (continuation-marks (cdr each))))
      (sample! (hash-ref accounts (cdr each)) (store-stack! frames context buffer) (car each)))
    (for ([thread (in-list (hash-keys accounts))] #:when (thread-dead? thread))
      (tracer_track_close (account-track (hash-ref accounts thread)))
      (hash-remove! accounts thread))
    (sample-others!))

  ;; What the process has had beyond its threads. Each of those may be behind by part of a period.
  (define (sample-others!)
    (define spent (due own (current-process-milliseconds (current-thread))))
    (settle! own spent)
    (settle! others spent)
    (define count (- (due others (current-process-milliseconds)) (if (> period 1) (hash-count accounts) 1)))
    (when (positive? count)
      (ptr-set! buffer _uintptr 0 (marker-frame frames (account-name others)))
      (sample! others 1 count)))

  (thread (λ ()
            (let loop ([pause period])
              (sleep (/ pause 1000))
              (define start (current-inexact-monotonic-milliseconds))
              (define start-gc (current-gc-milliseconds))
              (sample-all!)
              (define took (- (current-inexact-monotonic-milliseconds) start
                              (- (current-gc-milliseconds) start-gc)))
              (loop (max period (min 1000 (/ took most-overhead)))))))
  (current-custodian custodian))

(define (threads-under custodian superior)
  (for/fold ([threads '()]) ([managed (in-list (custodian-managed-list custodian superior))])
    (cond
      [(thread? managed) (cons managed threads)]
      [(custodian? managed) (append (threads-under managed superior) threads)]
      [else threads])))
