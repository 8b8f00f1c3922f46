#lang racket/base
;; How long a thread or a future has itself run, without the turns that others took meanwhile.

(require (only-in '#%futures current-future)
         ffi/unsafe/atomic
         ffi/unsafe/vm
         "runner.rkt"
         "shared.rkt"
         "switches.rkt")

(provide running-ns
         stopped-ns)

(define os-thread-ns
  (and chez?
       (let ([current-time (vm-primitive 'current-time)]
             [seconds (vm-primitive 'time-second)]
             [nanoseconds (vm-primitive 'time-nanosecond)])
         (λ ()
           (define now (current-time 'time-thread))
           (+ (* 1000000000 (seconds now)) (nanoseconds now))))))

;; A stopwatch is a mutable pair: whether it runs, and a time. While it runs, that is how far the OS
;; thread's CPU time is ahead of it. Else it is its reading. A runner's may also be 'coarse.
(define (toggle! stopwatch running?)
  (unless (eq? (mcar stopwatch) running?)
    (set-mcdr! stopwatch (- (os-thread-ns) (mcdr stopwatch)))
    (set-mcar! stopwatch running?)))

(define (on-switch what)
  (define runner (current-runner))
  (unless (runner-stopwatch runner)
    (set-runner-stopwatch! runner (mcons #f 0)))
  (when (mpair? (runner-stopwatch runner))
    (toggle! (runner-stopwatch runner) (eq? what 'resumed))))

(define listen! (make-switch-listener 'running-time on-switch))

(define (start-stopwatch! runner)
  (listen!)
  (unless (or (heard-a-switch?) (current-future) (in-atomic-mode?))
    (sleep 0))
  (unless (runner-stopwatch runner)
    (set-runner-stopwatch! runner (if (heard-a-switch?) (mcons #t (os-thread-ns)) 'coarse))))

;; Of the current runner, from some moment on.
(define (running-ns runner)
  (define stopwatch (runner-stopwatch runner))
  (cond
    [(mpair? stopwatch)
     (define ahead (mcdr stopwatch))
     (define now (os-thread-ns))
     (if (eqv? ahead (mcdr stopwatch)) (- now ahead) (running-ns runner))]
    [(not stopwatch) (start-stopwatch! runner) (running-ns runner)]
    [(current-future) 0]
    [else (* 1000000 (current-process-milliseconds (current-thread)))]))

;; The same of one that has stopped, or #f if that is not known.
(define (stopped-ns runner)
  (define stopwatch (runner-stopwatch runner))
  (and (mpair? stopwatch) (not (mcar stopwatch)) (mcdr stopwatch)))
