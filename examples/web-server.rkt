#lang racket/base
;; Racket's web server under load, on 127.0.0.1. Server and clients are all threads of one process.
;;
;;     raco tracer --options cpu-time web-server.rkt [REQUESTS]
;;
;; "wait for the database" has most of the wall time, and "render" most of the CPU time.

(require json
         net/http-client
         racket/async-channel
         racket/port
         tracer
         web-server/http
         web-server/servlet-dispatch
         web-server/web-server)

(define clients 40)

(define/traced (query)
  (with-phase "wait for the database" (sleep 0.02))
  (for/list ([id (in-range 200)])
    (hasheq 'id id 'name (format "row ~a" id))))

(define/traced (render rows)
  (jsexpr->bytes rows))

(define/traced (respond _request)
  (response/full 200 #f (current-seconds) #"application/json" '() (list (render (query)))))

(define (client port requests)
  (name-thread! "client")
  (define connection (http-conn-open "127.0.0.1" #:port port))
  (for ([_ (in-range requests)])
    (with-phase "fetch"
      (define-values (_status _headers body) (http-conn-sendrecv! connection "/"))
      (port->bytes body)))
  (http-conn-close! connection))

(module+ main
  (define requests
    (let ([arguments (current-command-line-arguments)])
      (if (zero? (vector-length arguments)) 2000 (string->number (vector-ref arguments 0)))))
  (define listening (make-async-channel))
  (define stop
    (serve #:dispatch (dispatch/servlet respond)
           #:listen-ip "127.0.0.1" #:port 0 #:confirmation-channel listening))
  (define port (async-channel-get listening))
  (for-each thread-wait
            (for/list ([_ (in-range clients)])
              (thread (λ () (client port (quotient requests clients))))))
  (stop)
  (printf "the process had ~a ms of CPU time\n" (current-process-milliseconds)))
