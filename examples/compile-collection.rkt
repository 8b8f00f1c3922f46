#lang racket/base
;; Where does Racket's time go when it compiles its own libraries?
;;
;;     TRACER_BASE=out racket compile-collection.rkt net json
;;     tracer report out

(require racket/path
         setup/dirs
         syntax/modread
         tracer)

(define source-bytes (make-counter "source" #:unit "bytes"))

(define (read-module file)
  (call-with-input-file file
    (λ (in)
      (port-count-lines! in)
      (with-module-reading-parameterization (λ () (read-syntax file in))))))

(define/traced (compile-module file)
  (annotate-phase! "file" file)
  (counter-add! source-bytes (file-size file))
  (parameterize ([current-load-relative-directory (path-only file)])
    (let* ([source (with-phase "read" (read-module file))]
           [expanded (with-phase "expand" (expand source))])
      (with-phase "compile" (compile expanded)))))

(define (modules-of collection)
  (for/list ([file (directory-list (build-path (find-collects-dir) collection) #:build? #t)]
             #:when (path-has-extension? file #".rkt"))
    file))

(module+ main
  (require racket/cmdline)
  (define collections (command-line #:args (collection . more) (cons collection more)))
  (current-namespace (make-base-namespace))
  (for ([collection collections])
    (define files (modules-of collection))
    (with-phase collection (for-each compile-module files))
    (printf "~a: ~a modules\n" collection (length files))))
