#lang racket/base
;; Running a phase without dynamic-wind, which captures its continuation and disables breaks around
;; its thunks, and so costs more than two readings of the clock.
;;
;; This pushes the record that dynamic-wind would on Racket's list of winders, so escapes and
;; re-entries work as they always do, but on the ordinary way in and out it just calls C.
;; The record is private to Racket. So there is a fast path only on the versions that it was tested
;; with, and only if the record is found there as expected.

(require ffi/unsafe/vm
         "ffi.rkt"
         "library.rkt"
         "shared.rkt")

(provide make-fast-path)

(define tested-versions '("8.7"))

;; Inside a dynamic-wind, this finds the virtual register that holds its record, and its type.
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

;; A break can come only as a procedure is entered, so none comes between an event and the change
;; to the winders that goes with it.
(define (source register type)
  `(let ([record-begin ,(chez-function 'tracer_track_begin '(uptr uptr) 'void)]
         [record-end ,(chez-function 'tracer_track_end '(uptr uptr) 'void)])
     (lambda (phase reenter leave)
       ;; Once resumed, a body may be in another thread than the one whose track it began on.
       (define ever-resumed? #f)
       (define (resume) (set! ever-resumed? #t) (reenter))
       (define (finish track outer)
         (if ever-resumed? (leave) (record-end track phase))
         (set-virtual-register! ,register outer))
       (lambda (track body)
         (record-begin track phase)
         (let* ([outer (virtual-register ,register)]
                [depth (if (null? outer) 0 (fx+ 1 ((record-accessor ',type 0) (car outer))))]
                [nowhere ($primitive $null-continuation)]
                [winder (($primitive $record) ',type depth nowhere '() resume leave)])
           (set-virtual-register! ,register (cons winder outer))
           (call-with-values body
             (case-lambda
               [(result) (finish track outer) result]
               [results (finish track outer) (apply values results)])))))))

(define (compile-if-possible)
  (define (pre) (void))
  (define found
    (and chez?
         libtracer
         (member (version) tested-versions)
         (dynamic-wind pre (λ () ((vm-eval find-register) pre)) void)))
  (if found (chez-compile (apply source found)) (λ _ #f)))

;; (make-fast-path phase reenter leave) gives #f, or a procedure (track body) that runs `body` as the
;; phase with that handle.
;; - `body` must be a plain procedure, not a struct or an impersonator.
;; - `reenter` and `leave` serve jumps, which run them in an empty continuation, with no parameters.
;; - The event must be the last call that `leave` makes.
(define make-fast-path (place-wide 'fast-path compile-if-possible))
