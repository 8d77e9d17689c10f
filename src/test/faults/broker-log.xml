<configuration>
  <appender name="stdout" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level %msg %ex{1}%n</pattern>
    </encoder>
  </appender>
  <!-- It says when the broker has started. -->
  <logger name="kafka.server.KafkaRaftServer" level="INFO"/>
  <root level="WARN">
    <appender-ref ref="stdout"/>
  </root>
</configuration>
