#lang racket/base
;; Opening and closing the lanes of threads and futures.

(require (only-in '#%futures current-future)
         ffi/unsafe/atomic
         "cleanup.rkt"
         "collector.rkt"
         "ffi.rkt"
         "runner.rkt"
         "shared.rkt"
         "tracer.rkt")

(provide current-lane
         release-lane!
         call-with-track
         open-main-lane!
         forget-lane!)

;; Every use is followed by release-lane!, at once or when its phase ends.
(define (current-lane tracer)
  (or (find-lane (tracer-handle tracer))
      (open-lane! tracer)))

;; A macro, since a call would let a break in after a phase's end.
(define-syntax-rule (release-lane! lane tracer)
  (when (and (lane-borrowed? lane) (eq? (lane-depth lane) 0))
    (give-back! lane tracer)))

(define (call-with-track tracer use)
  (define lane (current-lane tracer))
  (use (lane-track lane))
  (release-lane! lane tracer))

(define (open-lane! tracer)
  (if (current-future)
      (add-lane! tracer (borrow-track! tracer) #t)
      (open-thread-lane! tracer (λ () (tracer_track_open (tracer-handle tracer) (thread-name))))))

(define (add-lane! tracer track borrowed?)
  (define runner (current-runner))
  (define new (make-lane (tracer-handle tracer) runner track borrowed? 0 0))
  (set-runner-lanes! runner (cons new (filter (λ (lane) (lane-tracer lane)) (runner-lanes runner))))
  new)

(define (retire! lane)
  (begin0 (lane-track lane)
          (set-lane-tracer! lane #f)
          (set-lane-runner! lane 'nobody)
          (set-lane-track! lane 0)))

;; ---- Threads ----

(define (open-thread-lane! tracer open-track)
  (hook-collector!)
  (call-as-atomic
   (λ ()
     (define runner (current-runner))
     (unless (runner-watched? runner)
       (set-runner-watched?! runner #t)
       (on-thread-end (λ () (close-lanes! runner))))
     (add-lane! tracer (open-track) #f))))

(define (close-lanes! runner)
  (for ([lane (in-list (runner-lanes runner))] #:unless (lane-borrowed? lane))
    (tracer_track_close (retire! lane))))

;; Racket names a thread after its thunk, and a thunk that has no name after its source location.
(define (thread-name)
  (define name (symbol->string (or (object-name (current-thread)) 'thread)))
  (if (regexp-match? #rx":[0-9]+$|^thunk_[0-9]+$" name) "thread" name))

;; The tracers in which a thread of this place has taken the OS thread's own track.
(define taken (place-wide 'main-lanes make-hasheqv))

;; The first thread to ask gets that track, and so shares it with the C code that it calls.
(define (open-main-lane! tracer name)
  (define handle (tracer-handle tracer))
  (call-as-atomic
   (λ ()
     (unless (or (hash-ref taken handle #f) (find-lane handle))
       (hash-set! taken handle #t)
       (define main (open-thread-lane! tracer (λ () (tracer_track_current handle))))
       (tracer_track_name (lane-track main) name)))))

;; For a tracer that is closed, and its tracks with it.
(define (forget-lane! tracer)
  (hash-remove! taken (tracer-handle tracer))
  (define lane (find-lane (tracer-handle tracer)))
  (when lane (retire! lane)))

;; ---- Futures ----
;; Nothing tells of a future's end, so it has a track only while it is inside a phase.

(define (borrow-track! tracer)
  (define spare (update! (tracer-spare-tracks tracer) (λ (all) (if (pair? all) (cdr all) all))))
  (if (pair? spare)
      (car spare)
      (tracer_track_open (tracer-handle tracer) "future")))

(define (give-back! lane tracer)
  (define track (retire! lane))
  (update! (tracer-spare-tracks tracer) (λ (all) (cons track all))))
