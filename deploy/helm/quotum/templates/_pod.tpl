{{/* The variable that a key of `secrets` stands for. */}}
{{- define "quotum.variable" -}}
QUOTUM_{{ snakecase . | upper }}
{{- end }}

{{/*
The template of every pod. It takes a dict:
  root, component, args, resources
  secrets    the keys of `secrets` that it may read
  env        more variables, as a dict
  mounts     projected sources by name, each mounted at /etc/quotum/NAME
  container  more fields of the container
  spec       more fields of the pod
  scrapedBy  the scheme by which it serves /metrics, if it does
*/}}
{{- define "quotum.pod" -}}
{{- $values := .root.Values -}}
{{- $pods := $values.pods -}}
{{- $env := dict "QUOTUM_ENVIRONMENT" $values.environment "QUOTUM_SCHEDULE_TIME_ZONE" $values.timeZone -}}
{{- $env = merge $env (.env | default dict) -}}
{{- range $name, $value := $values.settings -}}
  {{- /* toString would write a million as 1e+06. */ -}}
  {{- $_ := set $env $name (kindIs "string" $value | ternary $value (toJson $value)) -}}
{{- end -}}
{{- $sources := list -}}
{{- range $key := .secrets | sortAlpha -}}
  {{- $secret := get $values.secrets $key -}}
  {{- if $secret.name -}}
    {{- $file := kebabcase $key -}}
    {{- $_ := set $env (print (include "quotum.variable" $key) "_FILE") (print "/etc/quotum/secrets/" $file) -}}
    {{- $items := list (dict "key" $secret.key "path" $file) -}}
    {{- $sources = append $sources (dict "secret" (dict "name" $secret.name "items" $items)) -}}
  {{- end -}}
{{- end -}}
{{- $mounts := merge (dict "secrets" $sources) (.mounts | default dict) -}}
{{- $annotations := deepCopy ($pods.annotations | default dict) -}}
{{- if and .scrapedBy $values.metrics.annotations -}}
  {{- $_ := merge $annotations (dict "prometheus.io/scrape" "true" "prometheus.io/port" "8080" "prometheus.io/path" "/metrics" "prometheus.io/scheme" .scrapedBy) -}}
{{- end -}}
metadata:
  labels:
    {{- merge (include "quotum.labels" (list .root .component) | fromYaml) ($pods.labels | default dict) | toYaml | nindent 4 }}
  {{- with $annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- /* A Service named quotum-http would set QUOTUM_HTTP_PORT to tcp://... */}}
  enableServiceLinks: false
  automountServiceAccountToken: false
  securityContext:
    {{- $context := dict "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault") }}
    {{- merge $context ($pods.securityContext | default dict) | toYaml | nindent 4 }}
  {{- toYaml .spec | nindent 2 }}
  {{- range $field := list "serviceAccountName" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
  {{- with get $pods $field }}
  {{- dict $field . | toYaml | nindent 2 }}
  {{- end }}
  {{- end }}
  {{- with $values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  containers:
    - name: quotum
      image: {{ printf "%s:%s" $values.image.repository ($values.image.tag | default .root.Chart.AppVersion) | quote }}
      imagePullPolicy: {{ $values.image.pullPolicy }}
      args: {{ toJson .args }}
      env:
        {{- range $name, $value := $env }}
        - name: {{ quote $name }}
          value: {{ toJson $value }}
        {{- end }}
        {{- with $pods.env }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .container }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
      resources:
        {{- toYaml .resources | nindent 8 }}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      terminationMessagePolicy: FallbackToLogsOnError
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
        {{- /* Never by subPath, which would hide a renewed certificate. */}}
        {{- range $name, $_ := $mounts }}
        - {name: {{ $name }}, mountPath: /etc/quotum/{{ $name }}, readOnly: true}
        {{- end }}
        {{- with $pods.volumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumes:
    - name: tmp
      emptyDir: {sizeLimit: 256Mi}
    {{- range $name, $sources := $mounts }}
    - name: {{ $name }}
      projected:
        defaultMode: 0440
        sources:
          {{- toYaml $sources | nindent 10 }}
    {{- end }}
    {{- with $pods.volumes }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}

{{/* A Job's spec. It takes what quotum.pod does, less `resources` and `spec`. */}}
{{- define "quotum.job" -}}
{{- $pod := merge (dict "resources" .root.Values.jobs.resources "spec" (dict "restartPolicy" "Never")) . -}}
backoffLimit: {{ .retries }}
template:
  {{- include "quotum.pod" $pod | nindent 2 }}
{{- end }}
