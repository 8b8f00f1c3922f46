#lang racket/base
;; What with-phase and define/traced expand to, in plain and in Typed Racket.

(require (for-template racket/base))

(provide with-phase-transformer
         define/traced-transformer)

;; The group and the bodies, from what follows the name in `form`.
(define (group-and-bodies form rest)
  (define-values (group bodies)
    (syntax-case rest ()
      [(#:group group . bodies) (values #'group #'bodies)]
      [_ (values #'#f rest)]))
  (syntax-case bodies ()
    [(keyword . _)
     (keyword? (syntax-e #'keyword))
     (raise-syntax-error #f "expected a body, or #:group and a group before it" form #'keyword)]
    [(_ _ ...) (values group bodies)]
    [_ (raise-syntax-error #f "expected a body" form)]))

(define ((with-phase-transformer make-site call-at-site) form)
  (syntax-case form ()
    ;; Lifting must wait until the form is known to be an expression.
    [_ (not (eq? (syntax-local-context) 'expression)) #`(#%expression #,form)]
    [(_ name . rest)
     (let*-values ([(group bodies) (group-and-bodies form #'rest)]
                   [(who) (or (syntax-property form 'who) 'with-phase)]
                   [(source) (syntax-source form)]
                   [(file) (and (or (path? source) (string? source)) (format "~a" source))]
                   [(site) (syntax-local-lift-expression
                            #`(#,make-site '#,who #,file #,(or (syntax-line form) 0)))])
       #`(#,call-at-site #,site name #,group #,(quasisyntax/loc form (λ () . #,bodies))))]
    [_ (raise-syntax-error #f "expected a name and a body" form)]))

(define (header-name header)
  (syntax-case header ()
    [(name . _) (identifier? #'name) #'name]
    [(inner . _) (header-name #'inner)]
    [_ #f]))

;; `colon` is what may bring in the type of the result, or #f. `ann` then gives the body that type.
(define ((define/traced-transformer define with-phase [colon #f] [ann #f]) form)
  (define-values (header result-type rest)
    (syntax-case form ()
      [(_ header mark type . rest)
       (and colon (identifier? #'mark) (free-identifier=? #'mark colon))
       (values #'header #'(mark type) #'rest)]
      [(_ header . rest) (values #'header '() #'rest)]
      [_ (raise-syntax-error #f "expected (name argument ...) and a body" form)]))
  (let*-values ([(name) (or (header-name header)
                            (raise-syntax-error #f "expected (name argument ...)" form header))]
                [(group bodies) (group-and-bodies form rest)]
                [(bodies) (syntax-case result-type ()
                            [(_ type) (list #`(#,ann (let () #,@bodies) type))]
                            [() bodies])]
                [(phase) (quasisyntax/loc form
                           (#,with-phase #,(symbol->string (syntax-e name)) #:group #,group
                                         #,@bodies))])
    (quasisyntax/loc form
      (#,define #,header #,@result-type #,(syntax-property phase 'who 'define/traced)))))
