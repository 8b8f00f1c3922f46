#lang racket/base
;; Short names for a program's files, and phases that are named as it runs.

(require "../site.rkt")

(provide make-namer
         folder-of
         inside?
         call-in-phase)

(define (folder-of file)
  (define-values (folder _name _folder?) (split-path file))
  folder)

;; The rest of `file` if it is under `folder`, as bytes. Else #f.
(define (inside? file folder)
  (define start (path->bytes (path->directory-path (simplify-path folder #f))))
  (define whole (path->bytes file))
  (and (> (bytes-length whole) (bytes-length start))
       (equal? (subbytes whole 0 (bytes-length start)) start)
       (subbytes whole (bytes-length start))))

;; Gives a procedure that names a library's file as `require` would, and others from the program's
;; folder.
(define ((make-namer program) file)
  (define whole (path->bytes file))
  (define library (regexp-match #rx#"^.*/(?:collects|pkgs/[^/]*)/(.*)$" whole))
  (bytes->string/utf-8 (or (and library (cadr library)) (inside? file (folder-of program)) whole)
                       #\uFFFD))

(define (call-in-phase name group file thunk)
  (call-at-site (make-site '|raco tracer| (path->string file) 0) name group thunk))
