#lang racket/base
;; What `traced-in` makes of a library's values when the program runs.

(require racket/unsafe/ops
         "site.rkt")

(provide make-export
         traced-value)

;; `latest` is (original . traced), since a library may assign to a variable that it exports.
(struct export (name group [latest #:mutable]) #:authentic)

(define (make-export name group)
  (export name group '(#f . #f)))

(define (traced-value export original)
  (define latest (export-latest export))
  (cond
    [(eq? (car latest) original) (cdr latest)]
    [(traceable? original)
     (define traced (trace-procedure original (export-name export) (export-group export)))
     (set-export-latest! export (cons original traced))
     traced]
    [else original]))

(define (traceable? value)
  (and (procedure? value)
       (not (or (parameter? value)
                (struct-constructor-procedure? value)
                (struct-predicate-procedure? value)
                (struct-accessor-procedure? value)
                (struct-mutator-procedure? value)
                (struct-type-property-accessor-procedure? value)))))

;; Racket's own procedures share one type name, except those that require a keyword.
(define (own-struct-type? procedure)
  (not (eq? (vector-ref (struct->vector procedure) 0) 'struct:procedure)))

(define (trace-procedure original name group)
  (define site (make-site 'traced-in #f 0))
  (define-syntax-rule (timed call)
    (call-at-site site name group (λ () call)))
  (define positional
    (case-lambda
      [() (timed (original))]
      [(a) (timed (original a))]
      [(a b) (timed (original a b))]
      [arguments (timed (apply original arguments))]))
  (define (with-keywords keywords values . arguments)
    (timed (keyword-apply original keywords values arguments)))
  (define-values (required accepted) (procedure-keywords original))
  (define general (make-keyword-procedure with-keywords positional))
  (cond
    ;; An impersonator has the arity, name and struct type of the original. Only an unsafe one may
    ;; call the original itself, as a phase must, and a call with keywords bypasses it.
    [(null? accepted) (unsafe-impersonate-procedure original positional)]
    [(and (null? required) (own-struct-type? original))
     (unsafe-impersonate-procedure original general)]
    [else
     (define name (object-name original))
     (procedure-reduce-keyword-arity-mask general (procedure-arity-mask original) required accepted
                                          (and (symbol? name) name))]))
