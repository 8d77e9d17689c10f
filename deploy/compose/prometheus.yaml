global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules/*.yaml]

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]

scrape_configs:
  # The rules select the job by this name, and group nodes by their role.
  - job_name: tiffin
    static_configs:
      - targets: ["tiffin:8080"]
        labels: {role: "api,worker"}
      - targets: ["fallback:8080"]
        labels: {role: fallback}
