#lang racket/base
;; A compiler from Tiny (see ast.rkt) to instrumented C, on standard output.
;; With TRACER_BASE set, it traces its own passes.

(require tracer "emit.rkt" "hoist.rkt" "parse.rkt")

(define/traced (compile-file path optimize?)
  (define program (parse-program (read-forms path)))
  (emit-program (if optimize? (hoist-invariant-calls program) program) path))

(module+ main
  (require racket/cmdline)

  (define optimize? #t)
  (command-line
   #:once-each ["--no-hoist" "Leave invariant calls inside their loops" (set! optimize? #f)]
   #:args (file)
   (with-handlers ([exn:fail? (λ (failure)
                                (eprintf "~a\n" (exn-message failure))
                                (exit 1))])
     (compile-file file optimize?))))
