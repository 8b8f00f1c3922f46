#lang racket/base
;; A cheaper dynamic-wind. The real one captures its continuation and disables breaks around its
;; thunks, which costs more than two readings of the clock.
;;
;; This one pushes the same record on Racket's list of winders, so escapes and re-entries run the
;; thunks as they always do, but on the ordinary way in and out it just calls them. In return:
;; - a thunk's effect must be its last call, since a break can come at any call, and only there;
;; - a thunk must not need its continuation or parameters, since a jump runs it in an empty one.
;;
;; The record is private to Racket. On any version but those that this was tested with, and wherever
;; the record is not as expected, `wind` is dynamic-wind.

(require ffi/unsafe/vm
         "shared.rkt")

(provide wind)

(define tested-versions '("8.7"))

;; Inside a dynamic-wind, this finds the virtual register that holds its record, and the record's type.
(define find-register
  '(lambda (pre)
     (exists (lambda (register)
               (let* ([winders (virtual-register register)]
                      [type (and (pair? winders)
                                 (record? (car winders))
                                 (record-rtd (car winders)))])
                 (and type
                      (equal? (record-type-field-names type) '#(depth k marks pre post))
                      (eq? ((record-accessor type 3) (car winders)) pre)
                      (list register type))))
             (iota (virtual-register-count)))))

(define (wind-source register type)
  `(lambda (pre thunk post)
     (pre)
     (let* ([outer (virtual-register ,register)]
            [depth (if (null? outer) 0 (fx+ 1 ((record-accessor ',type 0) (car outer))))]
            [nowhere ($primitive $null-continuation)]
            [winder (($primitive $record) ',type depth nowhere '() pre post)])
       (set-virtual-register! ,register (cons winder outer))
       (call-with-values thunk
         (case-lambda
           [(result) (post) (set-virtual-register! ,register outer) result]
           [results (post) (set-virtual-register! ,register outer) (apply values results)])))))

(define (make-wind)
  (define (pre) (void))
  (define found (dynamic-wind pre (λ () ((vm-eval find-register) pre)) void))
  (if found (chez-compile (apply wind-source found)) dynamic-wind))

;; `thunk` must be a plain procedure, not a struct or an impersonator.
(define wind
  (if (and chez? (member (version) tested-versions))
      (place-wide 'wind make-wind)
      dynamic-wind))
