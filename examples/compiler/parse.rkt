#lang racket/base
;; From text to the tree of ast.rkt. A mistake raises exn:fail:read or exn:fail:syntax.

(require racket/list racket/match racket/port syntax/parse tracer "ast.rkt")

(provide read-forms parse-program)

(define/traced (read-forms path)
  (call-with-input-file path
    (λ (in)
      (port-count-lines! in)
      (port->list (λ (in) (read-syntax path in)) in))))

(define (refuse form message)
  (raise-syntax-error 'tiny message form))

(define-syntax-class definition
  #:description "(define (name parameter ...) expression)"
  (pattern ((~datum define) (name:id parameter:id ...) body)))

(define/traced (parse-program forms)
  (define arities (for/fold ([arities (hasheq)]) ([form forms]) (declare form arities)))
  (unless (eqv? (hash-ref arities 'main #f) 0)
    (refuse #f "the program needs a (define (main) ...)"))
  (for/list ([form forms])
    (parse-function form arities)))

(define (declare form arities)
  (syntax-parse form
    [it:definition
     (when (hash-has-key? arities (syntax-e #'it.name))
       (refuse #'it.name "this function is defined twice"))
     (hash-set arities (syntax-e #'it.name) (length (attribute it.parameter)))]))

(define (parse-function form arities)
  (syntax-parse form
    [it:definition
     (define names (map syntax-e (attribute it.parameter)))
     (when (check-duplicates names)
       (refuse form "two parameters have the same name"))
     (define variables (map fresh-variable names))
     (define scope (make-immutable-hasheq (map cons names variables)))
     (function (syntax-e #'it.name) variables (parse-expression #'it.body scope arities)
               (syntax-line form))]))

(define (parse-expression form scope arities)
  (define (parse form)
    (parse-expression form scope arities))
  (define (parse-under name body)
    (define variable (fresh-variable (syntax-e name)))
    (values variable (parse-expression body (hash-set scope (syntax-e name) variable) arities)))
  (syntax-parse form
    #:datum-literals (if let sum)
    [number:integer
     #:when (< (integer-length (abs (syntax-e #'number))) 64)
     (syntax-e #'number)]
    [name:id (hash-ref scope (syntax-e #'name) (λ () (refuse form "no such variable")))]
    [(if test then else) (branch (parse #'test) (parse #'then) (parse #'else))]
    [(let (name:id value) body)
     (define-values (variable inside) (parse-under #'name #'body))
     (binding variable (parse #'value) inside)]
    [(sum (name:id from below) body)
     (define-values (variable inside) (parse-under #'name #'body))
     (loop variable (parse #'from) (parse #'below) inside (syntax-line form))]
    [(operator:id left right)
     #:when (memq (syntax-e #'operator) operators)
     (operation (syntax-e #'operator) (parse #'left) (parse #'right))]
    [(name:id argument ...)
     (match (hash-ref arities (syntax-e #'name) #f)
       [(== (length (attribute argument)))
        (call (syntax-e #'name) (map parse (attribute argument)))]
       [#f (refuse form "no such function")]
       [arity (refuse form (format "wrong number of arguments; it takes ~a" arity))])]
    [_ (refuse form "not an expression")]))
