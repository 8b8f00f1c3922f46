#lang racket/base
;; Recording the collector's pauses.

(require ffi/unsafe
         ffi/unsafe/collect-callback
         ffi/unsafe/vm
         "ffi.rkt"
         "shared.rkt")

(provide hook-collector!)

(define hooked? (process-wide 'collector (λ () (box #f))))

;; The hooks stay for the life of the process, and do nothing while no tracer is open.
(define (hook-collector!)
  (unless (update! hooked? (λ (_) #t))
    (define kind (unmoving-string #"garbage collection"))
    (if chez?
        (wrap-collect-request-handler! kind)
        (add-collect-callbacks! kind))))

(define (unmoving-string text)
  (define copy (malloc (add1 (bytes-length text)) 'raw))
  (memcpy copy (bytes-append text #"\0") (add1 (bytes-length text)))
  copy)

;; The handler serves every place and future, whichever OS thread does the collecting.
(define (wrap-collect-request-handler! kind)
  (define collect-request-handler (vm-primitive 'collect-request-handler))
  (define collect (collect-request-handler))
  (collect-request-handler (λ ()
                             (tracer_gc_begin_all kind)
                             (collect)
                             (tracer_gc_end_all kind))))

;; Racket may leave these out for a collection that another place runs.
(define (add-collect-callbacks! kind)
  (define (callback name)
    (vector (vector 'ptr_ptr_ptr->void (c-address name) kind #f #f)))
  (place-wide 'collect-callbacks
              (λ () (unsafe-add-collect-callbacks (callback 'tracer_gc_begin_all)
                                                  (callback 'tracer_gc_end_all)))))
