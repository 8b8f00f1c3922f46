#lang racket/base
;; Which track the running code records on. Racket threads share an OS thread and futures move
;; between several, so C's notion of the current track is of no use here.

(require racket/unsafe/ops
         "shared.rkt")

(provide current-runner
         no-lane
         own-lane?
         find-lane)

;; Every instance of this module must know these records. A prefab struct would do, but its accessors
;; are not inlined.
(define-syntax-rule (define-record make [index get set] ...)
  (begin
    (provide make get ... set ...)
    (define (make get ...) (vector get ...))
    (define-syntax-rule (get record) (unsafe-vector*-ref record index)) ...
    (define-syntax-rule (set record value) (unsafe-vector*-set! record index value)) ...))

;; A Racket thread, or a future.
(define-record make-runner
  [0 runner-lanes    set-runner-lanes!]
  [1 runner-watched? set-runner-watched?!]) ; whether its end will close its lanes

;; A runner's track in one tracer. A closed lane has no tracer or runner, and its track is NULL.
(define-record make-lane
  [0 lane-tracer    set-lane-tracer!]     ; the tracer's handle, or #f
  [1 lane-runner    set-lane-runner!]     ; or 'nobody
  [2 lane-track     set-lane-track!]
  [3 lane-borrowed? set-lane-borrowed?!]  ; by a future, until its depth is 0 again
  [4 lane-depth     set-lane-depth!]      ; open phases; right only where none takes the fast path
  [5 lane-allocated set-lane-allocated!]) ; the process's count of bytes at the last begin or end

(define no-lane (make-lane #f 'nobody 0 #f 0 0))

;; The cell is not preserved: a new thread or future starts with #f.
(define runner-cell (place-wide 'runner (λ () (make-thread-cell #f))))

(define (current-runner)
  (or (thread-cell-ref runner-cell)
      (let ([new (make-runner '() #f)])
        (thread-cell-set! runner-cell new)
        new)))

(define-syntax-rule (own-lane? lane)
  (eq? (lane-runner lane) (thread-cell-ref runner-cell)))

(define (find-lane handle)
  (define runner (thread-cell-ref runner-cell))
  (and runner
       (let search ([lanes (runner-lanes runner)])
         (cond
           [(null? lanes) #f]
           [(eqv? (lane-tracer (car lanes)) handle) (car lanes)]
           [else (search (cdr lanes))]))))
