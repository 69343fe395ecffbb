# What both services share. Each adds its own file: application-orders.yml or application-payments.yml.
spring:
  main:
    banner-mode: "off"
  rabbitmq:
    addresses: ${RABBITMQ_URL:} # if empty, Boot's defaults: guest at localhost:5672
    publisher-confirm-type: correlated
    publisher-returns: true # also makes every send mandatory
    connection-timeout: 5s
    channel-rpc-timeout: 10s # the default is 10 minutes
    requested-heartbeat: 10s
  datasource:
    url: jdbc:postgresql://localhost:5432/workshop
    username: workshop
    password: workshop
    hikari:
      schema: ${spring.application.name}
      connection-timeout: 3000
      validation-timeout: 1000
      # PostgreSQL frees the locks of an instance that froze, or lost its network, inside a transaction.
      connection-init-sql: SET idle_in_transaction_session_timeout = '30s'
      data-source-properties:
        socketTimeout: 20 # seconds; by default JDBC waits for ever on a frozen database
  flyway:
    default-schema: ${spring.application.name}
    locations: classpath:db/${spring.application.name}
    fail-on-missing-locations: true # or a renamed service would start with no tables
  jackson:
    deserialization:
      accept-float-as-int: false # or 12.99 cents would be read as 12

server:
  address: 127.0.0.1 # nothing here asks for a login; in a container, set SERVER_ADDRESS=0.0.0.0

management:
  endpoints:
    web:
      exposure:
        include: health, metrics
  endpoint:
    health:
      show-components: always

logging:
  level:
    org.flywaydb: warn
