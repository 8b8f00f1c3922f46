#lang racket/base
;; Finding libtracer. A program that records nothing runs without it.

(require ffi/unsafe
         "libdir.rkt"
         "shared.rkt")

(provide libtracer
         missing-library-message)

(define abi-version "1")
(define newest-function "tracer_track_sample")

(define (load-from folder)
  (define name (if folder (build-path folder "libtracer") "libtracer"))
  (define library (ffi-lib name (list abi-version)))
  (and (ffi-obj-ref newest-function library) library))

;; A library's folder holds its folder pkgconfig.
(define (pkg-config-folders)
  (for/list ([folder (path-list-string->path-list (or (getenv "PKG_CONFIG_PATH") "") '())])
    (simplify-path (build-path folder 'up) #f)))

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

;; A sandbox may forbid any of this.
(define (search)
  (define-syntax-rule (or-false expression)
    (with-handlers ([exn:fail? (λ (_) #f)]) expression))
  (for*/or ([list-folders (list (λ () (list libdir #f)) pkg-config-folders prefix-folders)]
            [folder (or (or-false (list-folders)) '())])
    (or-false (load-from folder))))

;; An ffi-lib, or #f.
(define libtracer (place-wide 'library search))

(define missing-library-message
  (string-append
   "the C library libtracer was not found, is too old, or could not be loaded;\n"
   " install it with `make install`, then do one of these:\n"
   "  add PREFIX/bin, which holds the `tracer` command, to PATH\n"
   "  add PREFIX/lib/pkgconfig to PKG_CONFIG_PATH\n"
   "  add PREFIX/lib to LD_LIBRARY_PATH"))
