#lang racket/base
;; Phases that stand in the source, and are recorded by whichever tracer is current.

(require (for-syntax racket/base)
         "error.rkt"
         "phase.rkt"
         "tracer.rkt")

(#%declare #:unsafe)

(provide make-site
         call-at-site
         with-phase
         define/traced)

;; `latest` is what the site last stood for. It is replaced whole, since futures may share a site.
(struct site (file line [latest #:mutable]) #:authentic #:sealed)
(struct meaning (tracer name group phase) #:authentic #:sealed)

(define (make-site file line)
  (site file line (meaning #f #f #f #f)))

(define (call-at-site site name group thunk)
  (check 'with-phase string? name)
  (when group (check 'with-phase string? group "(or/c string? #f)"))
  (define tracer (find-current-tracer))
  (if tracer
      (run-phase (site-phase site tracer name group) thunk)
      (thunk)))

(define (site-phase site tracer name group)
  (define latest (site-latest site))
  (if (and (eq? (meaning-tracer latest) tracer)
           (eq? (meaning-name latest) name)
           (eq? (meaning-group latest) group))
      (meaning-phase latest)
      (define-site-phase! site tracer name group)))

(define (define-site-phase! site tracer name group)
  (define phase (make-phase 'with-phase tracer name group (site-file site) (site-line site)))
  (when (and (immutable? name) (or (not group) (immutable? group)))
    (set-site-latest! site (meaning tracer name group phase)))
  phase)

(begin-for-syntax
  ;; An expression that runs `bodies` as a phase with the source location of `form`.
  (define (timed form name group bodies)
    (define source (syntax-source form))
    (define file (and (or (path? source) (string? source)) (format "~a" source)))
    (define site (syntax-local-lift-expression #`(make-site #,file #,(or (syntax-line form) 0))))
    #`(call-at-site #,site #,name #,group #,(quasisyntax/loc form (λ () #,@bodies))))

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

  (define (header-name header)
    (syntax-case header ()
      [(name . _) (identifier? #'name) #'name]
      [(inner . _) (header-name #'inner)]
      [_ #f])))

(define-syntax (with-phase form)
  (syntax-case form ()
    ;; Lifting must wait until the form is known to be an expression.
    [_ (not (eq? (syntax-local-context) 'expression)) #`(#%expression #,form)]
    [(_ name . rest)
     (let-values ([(group bodies) (group-and-bodies form #'rest)])
       (timed form #'name group bodies))]))

(define-syntax (define/traced form)
  (syntax-case form ()
    [(_ header . rest)
     (let ([name (or (header-name #'header)
                     (raise-syntax-error #f "expected (name argument ...)" form #'header))])
       (define-values (group bodies) (group-and-bodies form #'rest))
       (quasisyntax/loc form
         (define header
           #,(quasisyntax/loc form
               (with-phase #,(symbol->string (syntax-e name)) #:group #,group #,@bodies)))))]))
