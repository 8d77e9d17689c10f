# An installation on EKS with everything turned on. The names match ../tofu/example.
image:
  repository: registry.example.com/tiffin

config:
  kafka:
    clusters:
      main:
        bootstrap: kafka-1.example.com:9096,kafka-2.example.com:9096,kafka-3.example.com:9096
        properties:
          security.protocol: SASL_SSL
          sasl.mechanism: SCRAM-SHA-512
  store:
    dynamodb:
      region: eu-west-1
  fallback:
    s3:
      bucket: example-tiffin
      region: eu-west-1

# A Secret with TIFFIN_AUTH_TOKENS.
envFrom:
  - secretRef: {name: tiffin-tokens}

tls:
  secretName: tiffin-tls

autoscaling:
  prometheusUrl: http://prometheus-operated.monitoring.svc:9090

api:
  serviceAccountAnnotations: &node-role
    eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/tiffin-node
  env: &kafka-password
    - name: TIFFIN_KAFKA_CLUSTERS_MAIN_PROPERTIES_SASL_JAAS_CONFIG
      valueFrom:
        secretKeyRef: {name: tiffin-kafka, key: jaas}
  autoscaling: {enabled: true}

worker:
  serviceAccountAnnotations: *node-role
  env: *kafka-password
  autoscaling: {enabled: true}

fallback:
  serviceAccountAnnotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/tiffin-fallback
  # Pinned, so that it is upgraded by itself.
  image: {tag: 0.1.0}
  autoscaling: {enabled: true}

monitoring:
  enabled: true
  dashboard: true
  labels: {release: prometheus}

bench:
  enabled: true
  tokenSecret: tiffin-bench
