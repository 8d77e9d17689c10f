{{- $name := include "tiffin.name" . }}
{{- $job := include "tiffin.job" . }}
{{- $labels := merge (include "tiffin.labels" . | fromYaml) .Values.monitoring.labels }}
{{- if .Values.monitoring.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ toJson $labels }}
spec:
  selector:
    matchLabels:
      {{- include "tiffin.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: http
      interval: {{ .Values.monitoring.interval }}
      # Keeps Tiffin's own `namespace` label, which Kubernetes's would replace.
      honorLabels: true
      relabelings:
        - {targetLabel: job, replacement: {{ quote $job }}}
        - {targetLabel: role, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]}
        - {targetLabel: instance, sourceLabels: [__meta_kubernetes_pod_name]}
      {{- with .Values.tls.secretName }}
      scheme: https
      tlsConfig:
        serverName: {{ $name }}-api.{{ $.Release.Namespace }}.svc
        ca:
          secret: {name: {{ quote . }}, key: ca.crt}
      {{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ toJson $labels }}
spec:
  {{- .Files.Get "files/alerts.yaml"
    | replace `job="tiffin"` (printf "job=%q" $job)
    | replace "docs/runbook.md" .Values.monitoring.runbookUrl
    | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "tiffin.metadata" (list . "dashboard") | nindent 2 }}
    grafana_dashboard: "1"
data:
  tiffin.json: |
    {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
