{{- $monitor := .Values.metrics.podMonitor -}}
{{- if $monitor.enabled -}}
{{- $metadata := include "quotum.metadata" (list . "" "") | fromYaml -}}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- merge $metadata (dict "labels" $monitor.labels) | toYaml | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "quotum.selector" (list . "") | nindent 6 }}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [server, worker]}
  podMetricsEndpoints:
    - {port: http, path: /metrics, interval: {{ $monitor.interval }}}
    {{- if eq (include "quotum.scheme" .) "https" }}
    {{- $authority := dict "secret" (dict "name" .Values.tls.secretName "key" "ca.crt") }}
    {{- $name := printf "%s-web.%s.svc" (include "quotum.name" .) .Release.Namespace }}
    - port: https
      scheme: https
      path: /metrics
      interval: {{ $monitor.interval }}
      tlsConfig: {{ $monitor.tlsConfig | default (dict "ca" $authority "serverName" $name) | toJson }}
    {{- end }}
{{- end }}
