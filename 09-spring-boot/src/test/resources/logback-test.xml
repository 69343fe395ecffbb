<!-- Short lines for the story and the tests. The eight characters in brackets are the end of the trace id. -->
<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%replace([%.8X{traceId}] ){'\[\] ', ''}%msg%n%rootException{0}</pattern>
    </encoder>
  </appender>
  <logger name="workshop.boot" level="info"/>
  <root level="warn">
    <appender-ref ref="console"/>
  </root>
</configuration>
