{{- $ingress := .Values.ingress -}}
{{- $scheme := include "quotum.scheme" . -}}
{{- $annotations := deepCopy $ingress.annotations -}}
{{- if eq $scheme "https" -}}
  {{- /* Traefik goes by the port's name. */ -}}
  {{- $_ := merge $annotations (dict "nginx.ingress.kubernetes.io/backend-protocol" "HTTPS") -}}
{{- end -}}
{{- if $ingress.enabled -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "quotum.metadata" (list . "server" "web") | nindent 2 }}
  {{- with $annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $ingress.host }}]
      {{- with $ingress.tlsSecretName }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote $ingress.host }}
      http:
        paths:
          {{- range $ingress.paths }}
          - path: {{ quote . }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "quotum.name" $ }}-web
                port: {name: {{ $scheme }}}
          {{- end }}
{{- end }}
