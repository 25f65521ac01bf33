spring:
  rabbitmq:
    publisher-confirm-type: correlated # each confirm comes with the CorrelationData of its send
    publisher-returns: true # turns on the ReturnsCallback
    template:
      mandatory: true # or the broker would drop an unroutable message, and ack it
    listener:
      simple:
        acknowledge-mode: manual
        prefetch: 10
    connection-timeout: 3s
  data:
    redis:
      timeout: 3s

resend:
  after: 10s # how long a message may wait for its confirm
  max-attempts: 5

server.address: 127.0.0.1 # there is no access control
management.endpoints.web.exposure.include: health, outbox
