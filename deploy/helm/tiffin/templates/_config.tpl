{{/* A role's settings file. Takes a list of the root and the role. */}}
{{- define "tiffin.config" -}}
{{- $values := (first .).Values }}
{{- $role := last . }}
{{- $config := mergeOverwrite (deepCopy $values.config) (deepCopy (get $values $role).config) }}

{{- if dig "tasks" "drain_timeout" "" $config }}
  {{- fail "set drainSeconds instead of config.tasks.drain_timeout, so that the pods' grace period follows it" }}
{{- end }}
{{- if eq (dig "fallback" "type" "none" $config) "s3" }}
  {{- range $key := list "bucket" "region" }}
    {{- $_ := required (printf "config.fallback.s3.%s is required; for no copy, set config.fallback.type=none and fallback.enabled=false" $key) (dig "fallback" "s3" $key "" $config) }}
  {{- end }}
{{- end }}

{{- if eq $role "fallback" }}
  {{- if eq (dig "fallback" "type" "none" $config) "none" }}
    {{- fail "fallback nodes need a copy: set config.fallback, or fallback.enabled=false" }}
  {{- end }}
  {{- $config = omit $config "kafka" "store" "tasks" "webhooks" "imports" }}
{{- else }}
  {{- $_ := required "config.kafka.clusters.main.bootstrap is required" $config.kafka.clusters.main.bootstrap }}
  {{- if ne $config.store.type "dynamodb" }}
    {{- fail "config.store.type must be dynamodb, since pods can't share an SQLite file" }}
  {{- end }}
  {{- $_ = required "config.store.dynamodb.region is required" $config.store.dynamodb.region }}
  {{- $config = mergeOverwrite $config (dict "tasks" (dict "drain_timeout" (printf "%ds" (int $values.drainSeconds)))) }}
{{- end }}

{{- if $values.tls.secretName }}
  {{- $_ := set $config.http "tls" (dict "cert" "/etc/tiffin/tls/tls.crt" "key" "/etc/tiffin/tls/tls.key") }}
{{- end }}
{{- toYaml $config }}
{{- end }}
