spring:
  application:
    name: orders

server:
  port: 8080

outbox:
  batch-size: 500
  confirm-timeout: 10s # keep it under idle_in_transaction_session_timeout
  sweep-interval: 1s # how often to look for events that another instance left behind
  retry-delay: 1s # doubles each time that the broker does not take an event, up to 32 times this

management:
  endpoint:
    health:
      group:
        readiness:
          include: readinessState, db # not rabbit: orders are taken while the broker is away
