{{/* At most 34 characters, since a CronJob's name may have 52. */}}
{{- define "quotum.name" -}}
{{- $name := .Release.Name | replace "." "-" -}}
{{- if not (hasPrefix "quotum" $name) }}{{ $name = print "quotum-" $name }}{{ end -}}
{{- if gt (len $name) 34 -}}
{{- $name = printf "%s-%s" ($name | trunc 27 | trimAll "-") (sha256sum .Release.Name | trunc 6) -}}
{{- end -}}
{{- $name -}}
{{- end }}

{{/* These take a list: the root, and a component. */}}
{{- define "quotum.selector" -}}
app.kubernetes.io/name: quotum
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
{{- with last . }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end }}

{{- define "quotum.labels" -}}
{{- $root := first . -}}
{{ include "quotum.selector" . }}
app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $root.Release.Service }}
{{- end }}

{{/* Takes a list: the root, a component, and what follows the release's name. */}}
{{- define "quotum.metadata" -}}
{{- $root := first . -}}
name: {{ include "quotum.name" $root }}{{ with last . }}-{{ . }}{{ end }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "quotum.labels" (initial .) | nindent 2 }}
{{- end }}

{{/* What the hooks' Jobs need must exist before them, and so is a hook itself. */}}
{{- define "quotum.beforeHooks" -}}
helm.sh/hook: pre-install,pre-upgrade
helm.sh/hook-weight: "0"
helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}

{{/* What the servers' HTTP port speaks, which is also its name. A worker's is always plain. */}}
{{- define "quotum.scheme" -}}
{{ if and .Values.httpApi.enabled .Values.tls.secretName }}https{{ else }}http{{ end }}
{{- end }}
