{{- /* What each role has beside its Deployment. */}}
{{- range $role := list "api" "worker" "fallback" }}
{{- $own := get $.Values $role }}
{{- $it := list $ $role }}
{{- if $own.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "tiffin.metadata" $it | nindent 2 }}
data:
  tiffin.yaml: |
    {{- include "tiffin.config" $it | nindent 4 }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "tiffin.metadata" $it | nindent 2 }}
  annotations: {{ toJson $own.serviceAccountAnnotations }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "tiffin.metadata" $it | nindent 2 }}
spec:
  selector:
    {{- include "tiffin.roleSelector" $it | nindent 4 }}
  ports:
    - {name: {{ include "tiffin.scheme" $ }}, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "tiffin.metadata" $it | nindent 2 }}
spec:
  maxUnavailable: {{ $own.maxUnavailable }}
  # A pod that never became ready serves nobody, and must not hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "tiffin.roleSelector" $it | nindent 6 }}
{{- end }}
{{- end }}
