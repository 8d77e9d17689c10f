{{- $job := include "tiffin.job" . }}
{{- range $role := list "api" "worker" "fallback" }}
{{- $own := get $.Values $role }}
{{- if and $own.enabled $own.autoscaling.enabled }}
{{- if lt (int $own.autoscaling.maxReplicas) (int $own.replicas) }}
  {{- fail (printf "%s.autoscaling.maxReplicas is below %s.replicas" $role $role) }}
{{- end }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "tiffin.metadata" (list $ $role) | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "tiffin.name" $ }}-{{ $role }}
  minReplicaCount: {{ $own.replicas }}
  maxReplicaCount: {{ $own.autoscaling.maxReplicas }}
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # Each pod that goes takes a warm cache with it, or moves partitions.
        scaleDown:
          stabilizationWindowSeconds: {{ $.Values.autoscaling.scaleDownAfterSeconds }}
          policies:
            - {type: Pods, value: 1, periodSeconds: 120}
  triggers:
    - type: prometheus
      metadata:
        serverAddress: {{ required "autoscaling.prometheusUrl is required" $.Values.autoscaling.prometheusUrl | quote }}
        # An idle fleet answers 0. One that isn't scraped answers nothing, and keeps its size.
        ignoreNullValues: "false"
        {{- if eq $role "worker" }}
        threshold: {{ int $own.autoscaling.backlog | quote }}
        # Only queues that are running tasks count: more nodes don't help one that is paused or has no workers.
        # Nor do they help the tasks that a cap or a group's rate holds back.
        query: >-
          sum(
            (
              clamp_min(
                max by (queue) (tiffin_queue_backlog{job="{{ $job }}", queue=~{{ quote $own.autoscaling.queues }}})
                - sum by (queue) (tiffin_queue_held_back{job="{{ $job }}"}), 0)
              or max by (queue) (tiffin_queue_backlog{job="{{ $job }}", queue=~{{ quote $own.autoscaling.queues }}})
            )
            and on (queue) (rate(tiffin_task_attempts_total{job="{{ $job }}"}[5m]) > 0 or tiffin_queue_in_flight{job="{{ $job }}"} > 0)
          )
        {{- else }}
        threshold: {{ int $own.autoscaling.requestsPerSecond | quote }}
        query: >-
          sum(
            rate(tiffin_http_requests_seconds_count{job="{{ $job }}", role="{{ $role }}", route=~"/v1/.*"}[1m])
            or rate(tiffin_bridge_calls_seconds_count{job="{{ $job }}", role="{{ $role }}"}[1m])
          )
        {{- end }}
          or 0 * max(up{job="{{ $job }}", role="{{ $role }}"} == 1)
{{- end }}
{{- end }}
