#lang racket/base
;; tracer/typed.

(module typed typed/racket/base
  (require tracer/typed)
  (provide run)

  (: double (-> Integer Integer))
  (define (double x) (with-phase "double" (* x 2)))

  (define/traced (sum [n : Natural] [total : Integer]) : Integer
    #:group "loops"
    (if (zero? n) total (sum (sub1 n) (+ total n))))

  (define/traced (squares [all : (Listof Integer)]) : (Listof Integer)
    (for/list ([x all]) (* x x)))

  (define items (make-counter "items" #:unit "rows"))

  (: run (-> Path-String (Listof Any)))
  (define (run base)
    (let/tracer [tracer base #:options "allocation"]
      (define-values (one two) (with-phase "two values" (values 1 "two")))
      (span-end! (span-begin "span"))
      (counter-add! items (+ one (string-length two)))
      (let/phase tracer [phase "named" #:group "g"]
        (list (add1 (double 2))
              (sum 3 0)
              (with-phase-running phase 'ran)
              (hash-ref (call-node-counters (tracer-call-graph tracer)) "items"))))))

(require rackunit
         "support.rkt"
         'typed)

(test-case "the forms keep their bodies' types, and record"
  (call-with-base
   (λ (base)
     (check-equal? (run base) '(5 6 ran 4))
     (define trace (read-trace base))
     (check-equal? (map (λ (name) (calls trace name)) '("double" "sum" "two values" "named" "span"))
                   '(1 4 1 1 1)))))

(test-case "it has every name of tracer but traced-in"
  (define (names module)
    (dynamic-require module (void))
    (define-values (variables macros) (module->exports module))
    (for*/list ([phase (append variables macros)] [export (cdr phase)]) (car export)))
  (check-equal? (remq* (names 'tracer/typed) (names 'tracer)) '(traced-in)))
