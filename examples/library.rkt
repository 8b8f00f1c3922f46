#lang racket/base
;; Compiles parts of Racket's own library from source in two threads, and compresses the code in a
;; third. docs/viewer.png shows its trace:
;;   TRACER_BASE=library TRACER_OPTIONS=allocation racket library.rkt && tracer view library

(require file/gzip racket/port syntax/modread tracer)

(define packer (current-thread))
(define compiled-bytes (make-gauge "compiled code" #:unit "bytes"))

;; Expanding a module loads those that it requires, so these phases nest as the imports do.
(define (compile-module path)
  (define-values (folder file _is-folder?) (split-path path))
  (parameterize ([current-load-relative-directory folder])
    (with-phase (path->string file) #:group "modules"
      (annotate-phase! "source" (path->string path))
      (define forms
        (with-phase "read" #:group "front end"
          (with-module-reading-parameterization (λ () (with-input-from-file path read-syntax)))))
      (define core
        (with-phase "expand" #:group "front end" (expand (check-module-form forms 'ignored path))))
      (define code (with-phase "compile" #:group "back end" (compile-syntax core)))
      (with-phase "serialize" #:group "back end"
        (thread-send packer (with-output-to-bytes (λ () (write code)))))
      (eval code))))

;; A list as the name asks for a submodule, such as the reader of a #lang.
(define ((from-source usual-load) path name)
  (if (pair? name) (usual-load path name) (compile-module path)))

(define (start-worker name libraries)
  (thread
   (λ ()
     (name-thread! name)
     (parameterize ([current-namespace (make-base-namespace)]
                    [current-load/use-compiled (from-source (current-load/use-compiled))])
       (for ([library libraries]) (dynamic-require library (void)))))))

(define (pack code)
  (with-phase "gzip" #:group "output"
    (gzip-through-ports (open-input-bytes code) (open-output-nowhere) #f 0)))

(module+ main
  (define workers
    (list (start-worker "worker 1" '(racket/splicing racket/bool))
          (start-worker "worker 2" '(racket/generator racket/function racket/promise))))
  (void (thread (λ () (for-each thread-wait workers) (thread-send packer #f))))
  (name-thread! "packer")
  (for/fold ([total 0] #:result (void)) ([code (in-producer thread-receive #f)])
    (gauge-set! compiled-bytes (+ total (bytes-length code)))
    (pack code)
    (+ total (bytes-length code))))
