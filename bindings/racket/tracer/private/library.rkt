#lang racket/base
;; Finding libtracer. A program that records nothing runs without it.

(require ffi/unsafe
         "libdir.rkt"
         "shared.rkt")

(provide libtracer
         missing-library-message)

(define abi-version "1")

(define (load-from folder)
  (define name (if folder (build-path folder "libtracer") "libtracer"))
  (ffi-lib name (list abi-version) #:fail (λ () #f)))

(define (pkg-config-folders)
  (define program (find-executable-path "pkg-config"))
  (cond
    [program
     (define-values (process out in _)
       (subprocess #f #f 'stdout program "--silence-errors" "--variable=libdir" "tracer"))
     (close-output-port in)
     (define folder (read-line out))
     (close-input-port out)
     (subprocess-wait process)
     (if (path-string? folder) (list folder) '())]
    [else '()]))

(define (prefix-folders)
  (define command (find-executable-path "tracer"))
  (define (command-prefix follow-link?)
    (and command (simplify-path (build-path command 'up 'up) follow-link?)))
  (for*/list ([prefix (list (command-prefix #f)
                            (command-prefix #t)
                            (build-path (find-system-path 'home-dir) ".local")
                            "/usr/local")]
              #:when prefix
              [folder '("lib" "lib64")])
    (build-path prefix folder)))

(define (search)
  (or (and libdir (load-from libdir))
      (load-from #f)
      ;; A sandbox may forbid running a program.
      (ormap load-from (with-handlers ([exn:fail? (λ (_) '())]) (pkg-config-folders)))
      (ormap load-from (prefix-folders))))

;; An ffi-lib, or #f.
(define libtracer (place-wide 'library search))

(define missing-library-message
  (string-append
   "the C library libtracer was not found, or could not be loaded;\n"
   " install it with `make install`, then do one of these:\n"
   "  add PREFIX/bin, which holds the `tracer` command, to PATH\n"
   "  add PREFIX/lib/pkgconfig to PKG_CONFIG_PATH\n"
   "  add PREFIX/lib to LD_LIBRARY_PATH"))
