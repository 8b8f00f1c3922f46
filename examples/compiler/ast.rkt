#lang racket/base
;; The language Tiny. Every value is a 64-bit integer, and nothing has a side effect.
;;
;;   program    = (define (name parameter ...) expression) ...     one of them is (main)
;;   expression = integer | name | (name expression ...)
;;              | (operator expression expression)                 + - * / % < <= = >= >
;;              | (if test then else)                              0 is false
;;              | (let (name value) body)
;;              | (sum (name from below) body)                     the loop

(provide (all-defined-out))

;; An integer stands for itself, and a symbol for a variable. No two variables share a symbol.
(struct function (name parameters body line))
(struct call (name arguments))
(struct operation (operator left right))
(struct branch (test then else))
(struct binding (variable value body))
(struct loop (variable from below body line))

(define operators '(+ - * / % < <= = >= >))

(define (fresh-variable name)
  (string->uninterned-symbol (symbol->string name)))
