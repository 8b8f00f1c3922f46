#lang racket/base
;; A phase ends on any exit from its body, and begins again on any return to it.

(require json
         racket/generator
         rackunit
         tracer
         "support.rkt")

;; `escape` leaves the phase "inner", and `catch` runs a thunk until then.
(define (check-exit catch escape expected)
  (define trace
    (traced [tracer]
      (let/phase tracer [inner "inner"]
        (with-phase "outer"
          (check-equal? (catch (λ () (with-phase-running inner (escape) 'not-reached))) expected)
          (with-phase "after" (void))))))
  (check-equal? (paths trace) '("outer" "outer/inner" "outer/after"))
  (check-repairs trace 0))

(define ((catching convert) thunk)
  (with-handlers ([(λ (_) #t) convert]) (thunk)))

(test-case "an exception ends a phase"
  (check-exit (catching exn-message) (λ () (error "oops")) "oops"))

(test-case "a raised value that is no exception ends a phase"
  (check-exit (catching values) (λ () (raise 42)) 42))

(test-case "a break ends a phase"
  (check-exit (catching exn:break?) (λ () (break-thread (current-thread)) (sync never-evt)) #t))

(define (break-repeatedly times spin)
  (define ready (make-semaphore))
  (define (endure)
    (for ([turn times])
      (with-handlers ([exn:break? void])
        (semaphore-post ready)
        ;; The scheduler counts calls, so this moves the point at which the break comes.
        (for ([_ turn]) (random))
        (parameterize-break #t (spin)))))
  (define victim (parameterize-break #f (thread endure)))
  (for ([_ times])
    (semaphore-wait ready)
    (break-thread victim))
  (thread-wait victim))

(test-case "a break at any moment needs no repair"
  (define (inner body) (with-phase "inner" (body)))
  (define (spin) (with-phase "outer" (inner void)) (spin))
  (call-with-base
   (λ (base)
     (let/tracer [_ base #:options "output=profile"]
       (break-repeatedly 100 spin)
       ;; A phase ends by another way once it has been resumed.
       (let ([next (generator () (inner yield))]) (next) (next))
       (break-repeatedly 100 spin))
     (define profile (call-with-input-file (format "~a.profile.json" base) read-json))
     (check-equal? (list (hash-ref profile 'unclosed) (hash-ref profile 'stray_ends)) '(0 0)))))

(test-case "the thunks of a dynamic-wind run in their turn, with their own parameters"
  (define setting (make-parameter 'outside))
  (define seen '())
  (define (see name) (with-phase name (set! seen (cons (setting) seen))))
  (define trace
    (traced [tracer]
      (let/ec out
        (with-phase "a"
          (dynamic-wind void
                        (λ () (parameterize ([setting 'inside]) (with-phase "b" (see "in") (out))))
                        (λ () (see "post")))))))
  (check-equal? seen '(outside inside))
  (check-equal? (paths trace) '("a" "a/b" "a/b/in" "a/post")))

(test-case "an escape or a jump ends a phase"
  (for ([capture (list call/ec call/cc)])
    (define out #f)
    (check-exit (λ (thunk) (capture (λ (k) (set! out k) (thunk)))) (λ () (out 'left)) 'left)))

(test-case "an abort ends a phase"
  (define tag (make-continuation-prompt-tag))
  (check-exit (λ (thunk) (call-with-continuation-prompt thunk tag values))
              (λ () (abort-current-continuation tag 'aborted))
              'aborted))

(test-case "any number of values passes through"
  (define-syntax-rule (all expression) (call-with-values (λ () expression) list))
  (define trace
    (traced [tracer]
      (let/phase tracer [phase "a"]
        (check-equal? (all (with-phase-running phase (define one 1) (values one 2))) '(1 2))
        (check-equal? (all (call-with-phase-running phase values)) '())
        (check-equal? (all (with-phase "a" (values 1 2 3))) '(1 2 3)))))
  (check-equal? (calls trace "a") 3)
  (call-with-base (λ (base) (check-equal? (all (let/tracer [_ base] (values 1 2))) '(1 2)))))

(test-case "a continuation that is entered again gives slices of one call"
  (define trace
    (traced [tracer]
      (define again #f)
      (define runs 0)
      (with-phase "a" (let/cc k (set! again k)) (set! runs (add1 runs)))
      (when (< runs 3) (again))))
  (check-equal? (paths trace) '("a" "a+" "a+"))
  (check-repairs trace 0))

(define tag (make-continuation-prompt-tag))

;; The rest of a phase, as a procedure that runs its argument inside.
(define (rest-of-phase name)
  (call-with-continuation-prompt
   (λ () (with-phase name
           ((call-with-composable-continuation (λ (k) (abort-current-continuation tag k)) tag))))
   tag
   values))

(test-case "a composable continuation nests where it is applied, even in itself"
  (define trace
    (traced [tracer]
      (define rest (rest-of-phase "a"))
      (with-phase "b" (rest (λ () (rest void))))))
  (check-equal? (paths trace) '("a" "b" "b/a+" "b/a/a+"))
  (check-repairs trace 0))

(test-case "a continuation may run in two threads at once"
  (define trace
    (traced [tracer]
      (define rest (rest-of-phase "a"))
      (define inside (make-semaphore))
      (define (start)
        (begin0 (thread (λ () (rest (λ () (semaphore-post inside) (thread-receive)))))
                (semaphore-wait inside)))
      (for ([each (list (start) (start))])
        (thread-send each 'go)
        (thread-wait each))))
  (check-equal? (paths trace) '("a" "a+" "a+"))
  (check-equal? (trace-lanes trace) '("main" "thread" "thread"))
  (check-repairs trace 0))

(test-case "a generator's phase is open only while it runs"
  (define trace
    (traced [tracer]
      (define next (generator () (with-phase "produce" (yield 1) (yield 2) 3)))
      (for ([expected '(1 2 3)])
        (check-equal? (next) expected)
        (with-phase "consume" (void)))))
  (check-equal? (paths trace) '("produce" "consume" "produce+" "consume" "produce+" "consume"))
  (check-repairs trace 0))

(test-case "a duration agrees with the clock read around and inside it"
  (define-values (outside inside) (values #f #f))
  (define-syntax-rule (time-into! variable body)
    (let ([start (current-inexact-monotonic-milliseconds)])
      body
      (set! variable (* 1e6 (- (current-inexact-monotonic-milliseconds) start)))))
  (define trace
    (traced [tracer] (time-into! outside (with-phase "a" (time-into! inside (sleep 0.05))))))
  (check <= (* 0.99 inside) (duration (car (named trace "a"))))
  (check >= (* 1.01 outside) (duration (car (named trace "a")))))
