{{- /* None is named -grpc or -http: its link in other pods would be one of Quotum's settings. */ -}}
{{- range $suffix := list "" "headless" "web" }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "quotum.metadata" (list $ "server" $suffix) | nindent 2 }}
spec:
  {{- if eq $suffix "headless" }}
  clusterIP: None
  {{- end }}
  selector:
    {{- include "quotum.selector" (list $ "server") | nindent 4 }}
  ports:
    {{- if eq $suffix "web" }}
    {{- $scheme := include "quotum.scheme" $ }}
    - {name: {{ $scheme }}, port: 8080, targetPort: {{ $scheme }}, appProtocol: {{ $scheme }}}
    {{- else }}
    {{- /* A mesh must not take TLS for plain gRPC. */}}
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: {{ if $.Values.tls.secretName }}tls{{ else }}grpc{{ end }}}
    {{- end }}
{{- end }}
