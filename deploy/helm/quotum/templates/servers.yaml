{{- $tls := .Values.tls -}}
{{- $env := dict -}}
{{- $mounts := dict -}}
{{- if $tls.secretName -}}
  {{- $_ := set $env "QUOTUM_TLS_CERT" "/etc/quotum/tls/tls.crt" -}}
  {{- $_ := set $env "QUOTUM_TLS_KEY" "/etc/quotum/tls/tls.key" -}}
  {{- $items := list (dict "key" "tls.crt" "path" "tls.crt") (dict "key" "tls.key" "path" "tls.key") -}}
  {{- $sources := list (dict "secret" (dict "name" $tls.secretName "items" $items)) -}}
  {{- if $tls.clientCa.name -}}
    {{- $_ := set $env "QUOTUM_TLS_CLIENT_CA" "/etc/quotum/tls/client-ca.crt" -}}
    {{- $items = list (dict "key" $tls.clientCa.key "path" "client-ca.crt") -}}
    {{- $sources = append $sources (dict "secret" (dict "name" $tls.clientCa.name "items" $items)) -}}
  {{- end -}}
  {{- $_ := set $mounts "tls" $sources -}}
{{- else -}}
  {{- $_ := set $env "QUOTUM_ALLOW_PLAINTEXT" "true" -}}
{{- end -}}
{{- if .Values.httpApi.enabled -}}
  {{- $_ := set $env "QUOTUM_HTTP_API" "true" -}}
{{- end -}}
{{- with .Values.httpApi.origins -}}
  {{- $_ := set $env "QUOTUM_HTTP_API_ORIGINS" (join "," .) -}}
{{- end -}}
{{- with .Values.trustedProxies -}}
  {{- $_ := set $env "FORWARDED_ALLOW_IPS" (join "," .) -}}
{{- end -}}
{{ include "quotum.deployment" (dict
  "root" .
  "component" "server"
  "scheme" (include "quotum.scheme" .)
  "args" (list "serve" "--host" .Values.listenHost "--grpc-port" "50051" "--http-port" "8080")
  "env" $env
  "mounts" $mounts
  "ports" (list (dict "name" "grpc" "containerPort" 50051))
  "drainSeconds" .Values.server.drainSeconds
) }}
