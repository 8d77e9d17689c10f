# A fleet on one machine, to try Tiffin with its monitoring. Nothing asks for a password, so every port is on loopback.
#   docker compose -f deploy/compose/compose.yaml up --build --wait
name: tiffin

x-node: &node
  build:
    context: ../..
    dockerfile: deploy/image/Dockerfile
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  mem_limit: 1g
  # SQLite and Kafka's codecs unpack native libraries there.
  tmpfs: ["/tmp:exec"]
  volumes:
    - ./tiffin.yaml:/etc/tiffin/tiffin.yaml:ro
    - tiffin:/var/lib/tiffin
  # Longer than tasks.drain_timeout and the stop that follows it.
  stop_grace_period: 70s
  healthcheck:
    # The bash of the image needs no HTTP client for this.
    test:
      - CMD
      - bash
      - -c
      - exec 3<>/dev/tcp/127.0.0.1/8080 && printf 'GET /health/ready HTTP/1.0\r\nHost:localhost\r\n\r\n' >&3 && head -1 <&3 | grep -q ' 200 '
    interval: 5s
    start_period: 60s

services:
  tiffin:
    <<: *node
    command: [serve, --config, /etc/tiffin/tiffin.yaml]
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      kafka: {condition: service_healthy}

  fallback:
    <<: *node
    command: [serve, --roles, fallback, --config, /etc/tiffin/tiffin.yaml]
    ports: ["127.0.0.1:8081:8080"]
    depends_on:
      tiffin: {condition: service_healthy}

  kafka:
    image: apache/kafka:4.1.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "kafka:9092"]
      interval: 10s
      start_period: 60s

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../helm/tiffin/files/alerts.yaml:/etc/prometheus/rules/tiffin.yaml:ro
      - prometheus:/prometheus

  alertmanager:
    image: prom/alertmanager:v0.28.1
    restart: unless-stopped
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - ../prometheus/alertmanager.yaml:/etc/alertmanager/alertmanager.yml:ro

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/tiffin.json
    volumes:
      - ./grafana-datasource.yaml:/etc/grafana/provisioning/datasources/tiffin.yaml:ro
      - ./grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/tiffin.yaml:ro
      - ../helm/tiffin/files/dashboard.json:/etc/grafana/dashboards/tiffin.json:ro

volumes:
  kafka:
  prometheus:
  tiffin:
