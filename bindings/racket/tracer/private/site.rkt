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

;; `who` is the form that errors name. `latest` is what the site last stood for; it is replaced
;; whole, since futures may share a site.
(struct site (who file line [latest #:mutable]) #:authentic #:sealed)
(struct meaning (handle name group phase) #:authentic #:sealed)

(define (make-site who file line)
  (site who file line (meaning #f #f #f #f)))

(define (call-at-site site name group thunk)
  (check (site-who site) string? name)
  (when group (check (site-who site) string? group "(or/c string? #f)"))
  (define handle (current-handle))
  (if (eq? handle 0)
      (thunk)
      (run-phase (site-phase site handle name group) thunk)))

(define (site-phase site handle name group)
  (define latest (site-latest site))
  (if (and (eqv? (meaning-handle latest) handle)
           (eq? (meaning-name latest) name)
           (eq? (meaning-group latest) group))
      (meaning-phase latest)
      (define-site-phase! site handle name group)))

(define (define-site-phase! site handle name group)
  (define phase
    (make-phase (site-who site) (handle->tracer handle) name group (site-file site) (site-line site)))
  (when (and (immutable? name) (or (not group) (immutable? group)))
    (set-site-latest! site (meaning handle name group phase)))
  phase)

;; Runs the bodies as a phase with this form's source location.
(define-syntax (timed form)
  (syntax-case form ()
    ;; Lifting must wait until the form is known to be an expression.
    [_ (not (eq? (syntax-local-context) 'expression)) #`(#%expression #,form)]
    [(_ who name group . bodies)
     (let* ([source (syntax-source form)]
            [file (and (or (path? source) (string? source)) (format "~a" source))]
            [site (syntax-local-lift-expression
                   #`(make-site 'who #,file #,(or (syntax-line form) 0)))])
       #`(call-at-site #,site name group #,(syntax/loc form (λ () . bodies))))]))

(begin-for-syntax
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
    [(_ name . rest)
     (let-values ([(group bodies) (group-and-bodies form #'rest)])
       (quasisyntax/loc form (timed with-phase name #,group #,@bodies)))]
    [_ (raise-syntax-error #f "expected a name and a body" form)]))

(define-syntax (define/traced form)
  (syntax-case form ()
    [(_ header . rest)
     (let ([name (or (header-name #'header)
                     (raise-syntax-error #f "expected (name argument ...)" form #'header))])
       (define-values (group bodies) (group-and-bodies form #'rest))
       (quasisyntax/loc form
         (define header
           #,(quasisyntax/loc form
               (timed define/traced #,(symbol->string (syntax-e name)) #,group #,@bodies)))))]
    [_ (raise-syntax-error #f "expected (name argument ...) and a body" form)]))
