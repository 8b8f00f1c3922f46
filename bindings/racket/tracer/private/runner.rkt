#lang racket/base
;; Which track the running code records on. Racket threads share an OS thread and futures move
;; between several, so C's notion of the current track is of no use here.

(require "shared.rkt")

(provide (struct-out runner)
         (struct-out lane)
         current-runner
         find-lane)

;; A Racket thread, or a future. `watched?` is whether its end will close its lanes.
(struct runner (lanes watched?) #:mutable #:prefab)

;; A runner's track in one tracer. Closing a lane sets `tracer` to #f and `track` to NULL.
(struct lane (tracer      ; the tracer's handle
              track
              borrowed?   ; by a future, until its depth is 0 again
              depth       ; how many phases are open
              allocated)  ; the process's count of bytes at the last begin or end
  #:mutable #:prefab)

;; The cell is not preserved: a new thread or future starts with #f.
(define runner-cell (place-wide 'runner (λ () (make-thread-cell #f))))

(define (current-runner)
  (or (thread-cell-ref runner-cell)
      (let ([new (runner '() #f)])
        (thread-cell-set! runner-cell new)
        new)))

(define-syntax-rule (find-lane handle)
  (let ([runner (thread-cell-ref runner-cell)])
    (and runner
         (let search ([lanes (runner-lanes runner)])
           (cond
             [(null? lanes) #f]
             [(eqv? (lane-tracer (car lanes)) handle) (car lanes)]
             [else (search (cdr lanes))])))))
