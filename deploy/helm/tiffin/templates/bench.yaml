{{- if .Values.bench.enabled }}
{{- if not (and .Values.api.enabled .Values.worker.enabled) }}
  {{- fail "bench needs the api and the worker nodes" }}
{{- end }}
{{- $bench := .Values.bench }}
{{- $authority := $bench.caSecret | default .Values.tls.secretName }}
{{- $name := include "tiffin.name" . }}
{{- $service := printf "%s://%s-%%s.%s.svc:8080" (include "tiffin.scheme" .) $name .Release.Namespace }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "tiffin.metadata" (list . "bench") | nindent 2 }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with $bench.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ $bench.storage }}}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "tiffin.metadata" (list . "bench") | nindent 2 }}
spec:
  schedule: {{ quote $bench.schedule }}
  timeZone: {{ quote $bench.timeZone }}
  concurrencyPolicy: Forbid
  # A run that missed its hour would meet other traffic than the runs that it is compared with.
  startingDeadlineSeconds: 1800
  failedJobsHistoryLimit: 7
  jobTemplate:
    spec:
      # A regression fails the Job, and a second try could hide it.
      backoffLimit: 0
      activeDeadlineSeconds: {{ int $bench.deadlineSeconds }}
      template:
        metadata:
          labels:
            {{- include "tiffin.roleSelector" (list . "bench") | nindent 12 }}
        spec:
          {{- include "tiffin.pod" . | nindent 10 }}
          restartPolicy: Never
          containers:
            - name: bench
              {{- include "tiffin.container" (list . dict) | nindent 14 }}
              args:
                - bench
                - {{ print "--url=" ($bench.url | default (printf $service "api")) | quote }}
                - {{ print "--worker-url=" (printf $service "worker") | quote }}
                - --duration={{ $bench.duration }}
                - --rate={{ int $bench.rate }}
                - --customers={{ int $bench.customers }}
                - --out=/reports
              env:
                {{- with $bench.tokenSecret }}
                - {name: TIFFIN_TOKEN, valueFrom: {secretKeyRef: {name: {{ quote . }}, key: token}}}
                {{- end }}
                {{- if $authority }}
                - {name: TIFFIN_CA_CERT, value: /etc/tiffin/tls/ca.crt}
                {{- end }}
              resources: {{ toJson $bench.resources }}
              volumeMounts:
                - {name: reports, mountPath: /reports}
                - {name: tmp, mountPath: /tmp}
                {{- if $authority }}
                - {name: tls, mountPath: /etc/tiffin/tls, readOnly: true}
                {{- end }}
          volumes:
            - {name: reports, persistentVolumeClaim: {claimName: {{ $name }}-bench}}
            - {name: tmp, emptyDir: {}}
            {{- with $authority }}
            - {name: tls, secret: {secretName: {{ quote . }}, items: [{key: ca.crt, path: ca.crt}]}}
            {{- end }}
{{- end }}
