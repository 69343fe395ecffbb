<!-- Short lines for the story and the tests. The eight characters in brackets are the end of the trace id. -->
<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <charset>UTF-8</charset>
      <pattern>%replace([%.8X{traceId}] ){'\[\] ', ''}%msg%n%rootException{0}</pattern>
    </encoder>
  </appender>
  <logger name="workshop.boot" level="info"/>
  <!-- It logs each open confirm when a check closes its context. -->
  <logger name="org.springframework.amqp.rabbit.connection.PublisherCallbackChannelImpl" level="off"/>
  <root level="warn">
    <appender-ref ref="console"/>
  </root>
</configuration>
