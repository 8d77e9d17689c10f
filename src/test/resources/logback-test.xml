<configuration>
  <statusListener class="ch.qos.logback.core.status.NopStatusListener"/>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="dev.tiffin" level="${tiffin.log:-WARN}"/>
  <logger name="com.networknt" level="OFF"/>
  <root level="${tiffin.log.kafka:-ERROR}">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
