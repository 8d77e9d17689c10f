{{/* What the nodes' pods and the load test's have in common. It meets the "restricted" Pod Security Standard. */}}
{{- define "tiffin.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}
{{- with .Values.imagePullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- end }}

{{/* Takes a list of the root and the overrides of its image. */}}
{{- define "tiffin.container" -}}
{{- $image := mergeOverwrite (deepCopy (first .).Values.image) (last .) -}}
image: {{ required "image.repository is required" $image.repository }}:{{ $image.tag | default (first .).Chart.AppVersion }}
imagePullPolicy: {{ $image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}
