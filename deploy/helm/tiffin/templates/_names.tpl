{{/* Short enough for a role's suffix, and for a CronJob, whose name has at most 52 characters. */}}
{{- define "tiffin.name" -}}
{{ contains "tiffin" .Release.Name | ternary .Release.Name (print .Release.Name "-tiffin") | trunc 43 | trimSuffix "-" }}
{{- end }}

{{/* The Prometheus job of this fleet. */}}
{{- define "tiffin.job" -}}
{{ .Release.Namespace }}/{{ include "tiffin.name" . }}
{{- end }}

{{- define "tiffin.selector" -}}
app.kubernetes.io/name: tiffin
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Not for pods, which a new version of the chart would then restart. */}}
{{- define "tiffin.labels" -}}
{{ include "tiffin.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}

{{/* These take a list of the root and a role. */}}
{{- define "tiffin.roleSelector" -}}
{{ include "tiffin.selector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "tiffin.metadata" -}}
name: {{ include "tiffin.name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "tiffin.labels" (first .) | nindent 2 }}
  app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "tiffin.scheme" -}}
{{ empty .Values.tls.secretName | ternary "http" "https" }}
{{- end }}
