<configuration>
  <statusListener class="ch.qos.logback.core.status.NopStatusListener"/>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level %msg%n</pattern>
    </encoder>
  </appender>

  <!-- Kafka's clients warn on every retry. Tiffin logs an outage once, and its end. -->
  <logger name="org.apache.kafka" level="${tiffin.log.kafka:-ERROR}"/>
  <logger name="kafka" level="${tiffin.log.kafka:-ERROR}"/>
  <logger name="state.change.logger" level="${tiffin.log.kafka:-ERROR}"/>
  <logger name="com.networknt" level="OFF"/>

  <root level="${tiffin.log:-INFO}">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
