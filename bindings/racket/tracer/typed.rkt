#lang typed/racket/base
;; The collection tracer, for Typed Racket. Its procedures check their own arguments, so they are
;; imported with no contracts, which would cost more than recording does.

(require (for-syntax racket/base "private/site-syntax.rkt")
         typed/racket/unsafe)

(define-syntax-rule (require+provide module [clause ...] ...)
  (begin (unsafe-require/typed module [clause ...] ...)
         (provide-clause clause ...) ...))

(define-syntax provide-clause
  (syntax-rules ()
    [(_ #:opaque type predicate) (provide type predicate)]
    [(_ #:struct (name _) . _) (provide (struct-out name))]
    [(_ #:struct name . _) (provide (struct-out name))]
    [(_ name _) (provide name)]))

(define-type Text (U String #f))

(require+provide
 "main.rkt"
 [#:opaque Tracer tracer?]
 [#:opaque Phase phase?]
 [#:opaque Counter counter?]
 [#:opaque Gauge gauge?]
 [#:opaque Span span?]
 [#:opaque Trace-Channel trace-channel?]
 [#:struct (exn:fail:tracer exn:fail) ()]
 [#:struct call-node ([name : String] [group : Text] [file : Text] [line : (U Positive-Integer #f)]
                      [calls : Natural] [total-ns : Natural] [self-ns : Natural] [gc-ns : Natural]
                      [counters : (Immutable-HashTable String Integer)]
                      [children : (Listof call-node)])]
 [call-with-tracer (All (a) (-> Path-String (-> Tracer a) [#:options Text] a))]
 [current-tracer (-> (U Tracer #f))]
 [call-with-phase (All (a) (-> Tracer String (-> Phase a) [#:group Text] a))]
 [call-with-phase-running (All (a ...) (-> Phase (-> (Values a ... a)) (Values a ... a)))]
 [make-counter (-> String [#:unit Text] Counter)]
 [counter-add! (->* (Counter) (Integer) Void)]
 [make-gauge (-> String [#:unit Text] Gauge)]
 [gauge-set! (-> Gauge Real Void)]
 [annotate-phase! (-> String Any Void)]
 [name-thread! (-> String Void)]
 [span-begin (->* ((U Phase String)) ((U Span #f)) Span)]
 [span-end! (-> Span Void)]
 [annotate-span! (-> Span String Any Void)]
 [make-trace-channel (-> String Trace-Channel)]
 [trace-send! (->* (Trace-Channel Integer) (Integer) Void)]
 [trace-receive! (-> Trace-Channel Integer Void)]
 [tracer-pause! (-> Tracer Void)]
 [tracer-resume! (-> Tracer Void)]
 [tracer-option (-> Tracer String String)]
 [tracer-gc-overhead (->* (Tracer) (Real) Nonnegative-Flonum)]
 [tracer-call-graph (-> Tracer call-node)])

(unsafe-require/typed
 "private/site.rkt"
 [make-site (-> Symbol Text Natural Any)]
 [call-at-site (All (a ...) (-> Any String Text (-> (Values a ... a)) (Values a ... a)))])

;; The checker cannot infer several values through a call with keywords.
(module positional racket/base
  (require "main.rkt")
  (provide open-tracer define-phase)
  (define (open-tracer base options proc)
    (if base
        (call-with-tracer base proc #:options options)
        (call-with-tracer proc #:options options)))
  (define (define-phase tracer name group)
    (call-with-phase tracer name values #:group group)))

(unsafe-require/typed
 'positional
 [open-tracer
  (All (a ...) (-> (U Path-String #f) Text (-> Tracer (Values a ... a)) (Values a ... a)))]
 [define-phase (-> Tracer String Text Phase)])

(provide let/tracer let/phase with-phase-running with-phase define/traced)

(define-syntax with-phase (with-phase-transformer #'make-site #'call-at-site))
(define-syntax define/traced (define/traced-transformer #'define #'with-phase #': #'ann))

(define-syntax let/tracer
  (syntax-rules ()
    [(_ [id] . bodies) (let/tracer [id #f #:options #f] . bodies)]
    [(_ [id base] . bodies) (let/tracer [id base #:options #f] . bodies)]
    [(_ [id #:options options] . bodies) (let/tracer [id #f #:options options] . bodies)]
    [(_ [id base #:options options] body0 body ...)
     (open-tracer base options (λ ([id : Tracer]) body0 body ...))]))

(define-syntax let/phase
  (syntax-rules ()
    [(_ tracer [id name] . bodies) (let/phase tracer [id name #:group #f] . bodies)]
    [(_ tracer [id name #:group group] body0 body ...)
     (let ([id (define-phase tracer name group)]) body0 body ...)]))

(define-syntax-rule (with-phase-running phase body0 body ...)
  (call-with-phase-running phase (λ () body0 body ...)))
