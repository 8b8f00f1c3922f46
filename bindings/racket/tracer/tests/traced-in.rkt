#lang racket/base

(module library racket/base
  (require (for-syntax racket/base)
           racket/contract/base)
  (provide plain keywords two-values throw swap! limit setting total (struct-out point)
           scale scale? shift shift? (for-syntax at-compile-time)
           (contract-out [checked (-> integer? integer?)]))
  (define (plain a [b 10]) (+ a b))
  (define (keywords a #:needed needed #:extra [extra 0]) (list a needed extra))
  (define (two-values) (set! total (add1 total)) (values 1 2))
  (define (throw) (raise 'failed))
  (define (checked n) (plain n))
  (define-syntax-rule (swap! a b) (let ([old a]) (set! a b) (set! b old)))
  (define-for-syntax at-compile-time 7)
  (define limit 5)
  (define total 0)
  (define setting (make-parameter 1))
  (struct point (x [y #:mutable]))
  (define-values (scale scale?)
    (let ()
      (struct scale (factor) #:property prop:procedure (λ (self n) (* (scale-factor self) n)))
      (values (scale 3) scale?)))
  (define-values (shift shift?)
    (let ()
      (struct shift () #:property prop:procedure (λ (self n #:by [by 1]) (+ n by)))
      (values (shift) shift?))))

(module typed typed/racket/base
  (provide twice step width (struct-out pixel))
  (define (twice [n : Integer]) (* 2 n))
  (define (step #:by [by : Integer 1]) by)
  (define width 5)
  (struct pixel ([x : Integer])))

(require (for-syntax racket/base)
         racket/match
         rackunit
         tracer
         "support.rkt"
         (traced-in 'library 'typed)
         (prefix-in original: 'library)
         (prefix-in string: (traced-in racket/string))
         (traced-in (only-in racket/list [first head])))

(test-case "each procedure is a phase in the module's group"
  (define trace
    (traced [_]
      (check-equal? (map plain '(1 2)) '(11 12))
      (check-equal? (keywords 1 #:extra 3 #:needed 2) '(1 2 3))
      (check-equal? (call-with-values two-values list) '(1 2))
      (check-equal? (checked 1) 11)
      (check-exn symbol? throw)
      (check-equal? (head (string:string-split "a,b" "," #:trim? #f)) "a")))
  (check-equal? (paths trace)
                '("plain" "plain" "keywords" "two-values" "checked" "throw" "string-split" "first"))
  (check-equal? (for/list ([group '("library" "racket/string" "racket/list")])
                  (hash-ref (trace-groups trace) group))
                '(("plain" "keywords" "two-values" "checked" "throw") ("string-split") ("first")))
  (check-repairs trace 0))

(test-case "a procedure keeps its arity, keywords, name and identity"
  (define (describe procedure)
    (list (procedure-arity procedure)
          (call-with-values (λ () (procedure-keywords procedure)) list)
          (object-name procedure)))
  (check-equal? (map describe (list plain keywords checked))
                (map describe (list original:plain original:keywords original:checked)))
  (check-eq? plain plain)
  (check-exn #rx"^plain: arity mismatch" (λ () (apply plain '())))
  (check-exn #rx"^checked: contract violation" (λ () (checked "1"))))

(test-case "a struct that is also a procedure stays that struct"
  (check-pred scale? scale)
  (check-equal? (paths (traced [_] (check-equal? (scale 2) 6))) '("scale")))

(test-case "so does one that accepts keywords, though only calls without them are phases"
  (check-pred shift? shift)
  (check-equal? (paths (traced [_] (check-equal? (list (shift 1) (shift 1 #:by 5)) '(2 6))))
                '("shift")))

(test-case "macros, structs, parameters and other values pass through"
  (define-syntax (seven _) #`#,at-compile-time)
  (struct point3 point (z))
  (define trace
    (traced [_]
      (define-values (a b) (values limit (seven)))
      (swap! a b)
      (define p (point3 a 0 0))
      (set-point-y! p b)
      (check-equal? (match p [(point x y) (list x y (point-x p) (point? p))]) '(7 5 7 #t))
      (check-equal? (parameterize ([setting 2]) (original:setting)) 2)))
  (check-equal? (paths trace) '()))

(test-case "a Typed Racket library's procedures are phases, and keep their contracts"
  (define trace
    (traced [_]
      (check-equal? (list (twice width) (step #:by 3) (match (pixel 1) [(pixel x) x])) '(10 3 1))))
  (check-equal? (paths trace) '("twice" "step"))
  (check-exn #rx"^twice: contract violation" (λ () (twice "1"))))

(test-case "a variable that the library assigns to stays up to date"
  (define before total)
  (two-values)
  (check-equal? total (add1 before)))

(test-case "it works at the top level, and for syntax"
  (define trace
    (traced [_]
      (parameterize ([current-namespace (make-base-namespace)])
        (eval '(require tracer))
        (eval '(require (traced-in racket/list)))
        (check-equal? (eval '(last '(1 2))) 2)
        (eval '(module m racket/base
                 (require tracer (for-syntax racket/base (traced-in racket/list)))
                 (define-syntax (macro form) (second (syntax->list form)))
                 (define one (macro 1)))))))
  (check-equal? (paths trace) '("last" "second")))

(test-case "core forms pass through, so a whole language can be traced"
  (parameterize ([current-namespace (make-base-namespace)])
    (eval '(module m racket/base
             (require tracer (traced-in racket))
             (provide run)
             (define (run) (if (begin (quote yes)) (reverse '(1 2)) #f))))
    (define run (eval '(dynamic-require ''m 'run)))
    (check-equal? (paths (traced [_] (check-equal? (run) '(2 1)))) '("reverse"))))

(test-case "a local-require is told where the form may stand"
  (parameterize ([current-namespace (make-base-namespace)])
    (eval '(require tracer))
    (check-exn #rx"^traced-in: allowed only in a require of a module"
               (λ () (eval '(let () (local-require (traced-in racket/list)) first))))))

(test-case "one module may use it at two phase levels"
  (define trace
    (traced [_]
      (parameterize ([current-namespace (make-base-namespace)])
        (eval '(module m racket/base
                 (require tracer (traced-in racket/list) (for-syntax racket/base tracer))
                 (begin-for-syntax (require (traced-in racket/list)))
                 (define-syntax (macro form) (second (syntax->list form)))
                 (define one (last (macro '(1))))))
        (eval '(require 'm)))))
  (check-equal? (paths trace) '("second" "last")))
