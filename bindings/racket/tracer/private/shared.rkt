#lang racket/base
;; State that is wider than a module's instance. The compiler instantiates a library afresh for each
;; module that it expands, and so does each place, but all of them feed one C library.
;; What is shared must mean the same to every instance: it holds no struct of ours.

(require ffi/unsafe/atomic
         ffi/unsafe/global
         ffi/unsafe/vm)

(provide chez?
         chez-compile
         original-place?
         os-thread-id
         place-wide
         process-wide
         update!)

;; Whether Chez Scheme's own facilities are used. Without them, "process" below means "place".
(define chez?
  (and (eq? (system-type 'vm) 'chez-scheme)
       (not (equal? (getenv "TRACER_RACKET_FFI") "portable"))))

;; The value of a Chez Scheme expression, compiled without checks.
(define (chez-compile expression)
  (vm-eval `(parameterize ([optimize-level 3]) (compile ',expression))))

(define os-thread-id
  (if (eq? (system-type 'vm) 'chez-scheme) (vm-primitive 'get-thread-id) (λ () 0)))

(define (original-place?)
  (or (not chez?) (zero? (os-thread-id))))

(define (qualified key)
  (string->symbol (format "libtracer-2:~a" key)))

;; These give the value that is stored under `key`, which the first caller makes. Callers that race
;; may each make one, but all get the same.

(define (place-wide key make)
  (define table (get-place-table))
  (define name (qualified key))
  (hash-ref table name (λ ()
                         (define made (make))
                         (call-as-atomic (λ () (hash-ref! table name (λ () made)))))))

(define (process-wide key make)
  (place-wide key (λ () (if chez? (chez-intern (qualified key) (make)) (make)))))

(define (chez-intern name value)
  ((vm-eval '(lambda (name value)
               (with-interrupts-disabled
                 (with-mutex ($primitive $tc-mutex)
                   (unless (getprop name 'value) (putprop name 'value value))
                   (getprop name 'value)))))
   name value))

;; Replaces a box's content with (change content), and returns the content before.
;; It is safe among places and futures.
(define (update! box change)
  (define before (unbox box))
  (if (box-cas! box before (change before))
      before
      (update! box change)))
