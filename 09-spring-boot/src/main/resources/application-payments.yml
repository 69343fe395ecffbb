spring:
  application:
    name: payments
  rabbitmq:
    listener:
      simple:
        concurrency: 4
        consumer-batch-enabled: true
        batch-size: 100
        prefetch: 200
        missing-queues-fatal: false # or the listener stops for good while its queue has no leader
        force-stop: true # on SIGTERM, finish the batch in hand and give the rest back
  datasource:
    hikari:
      maximum-pool-size: 6 # one for each listener thread, one for health checks, one for the inbox's clean-up
      data-source-properties:
        reWriteBatchedInserts: true

server:
  port: 8081

payments:
  queue: lesson09.payments
  retry-delays: 1s, 2s, 4s # short enough to watch; a real service waits for minutes
  batch-time-limit: 2m # then the rest of a batch waits in a delay queue; keep it far under the consumer timeout
  remember-for: 30d # a repeat that comes later takes effect again

management:
  endpoint:
    health:
      group:
        readiness:
          include: readinessState, db, queue
        liveness:
          include: livenessState, listener
