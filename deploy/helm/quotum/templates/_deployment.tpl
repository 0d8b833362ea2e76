{{/*
Servers or workers, with their autoscaler and disruption budget. It takes a dict:
  root, component, args, env, mounts  as quotum.pod does
  scheme                              of the HTTP port: http or https
  ports                               besides the HTTP port
  drainSeconds                        how long to wait before SIGTERM
*/}}
{{- define "quotum.deployment" -}}
{{- $own := get .root.Values .component -}}
{{- $metadata := include "quotum.metadata" (list .root .component .component) -}}
{{- $selector := include "quotum.selector" (list .root .component) -}}
{{- $pod := pick . "root" "component" "args" "env" "mounts" -}}
{{- $_ := set $pod "scrapedBy" .scheme -}}
{{- $_ := set $pod "resources" $own.resources -}}
{{- $_ := set $pod "secrets" (without (keys .root.Values.secrets) "ownerDatabaseUrl") -}}
{{- $_ := set $pod "container" (include "quotum.deployment.container" . | fromYaml) -}}
{{- $_ := set $pod "spec" (include "quotum.deployment.spec" . | fromYaml) -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- $metadata | nindent 2 }}
spec:
  {{- if not $own.autoscaling.enabled }}
  replicas: {{ dig "replicas" 2 $own }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- $selector | nindent 6 }}
  template:
    {{- include "quotum.pod" $pod | nindent 4 }}
{{- if $own.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- $metadata | nindent 2 }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "quotum.name" .root }}-{{ .component }}
  minReplicas: {{ $own.autoscaling.minReplicas }}
  maxReplicas: {{ $own.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ $own.autoscaling.targetCpuPercent }}}
{{- end }}
{{- if .root.Values.disruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- $metadata | nindent 2 }}
spec:
  maxUnavailable: {{ .root.Values.disruptionBudget.maxUnavailable }}
  {{- /* While Postgres is away no pod is ready, which must not block the drain of a node. */}}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- $selector | nindent 6 }}
{{- end }}
{{- end }}

{{/* Probes use HTTP, since the kubelet's gRPC probe cannot pass mutual TLS, nor in 1.30 any TLS. */}}
{{- define "quotum.deployment.container" -}}
ports: {{ append (.ports | default list) (dict "name" .scheme "containerPort" 8080) | toJson }}
startupProbe:
  httpGet: {path: /healthz, port: {{ .scheme }}, scheme: {{ upper .scheme }}}
  periodSeconds: 2
  timeoutSeconds: 5
  failureThreshold: 60
livenessProbe:
  httpGet: {path: /healthz, port: {{ .scheme }}, scheme: {{ upper .scheme }}}
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: {{ .scheme }}, scheme: {{ upper .scheme }}}
  periodSeconds: 5
  timeoutSeconds: 5
  failureThreshold: 3
{{- with .drainSeconds }}
lifecycle:
  preStop:
    sleep: {seconds: {{ . }}}
{{- end }}
{{- end }}

{{- define "quotum.deployment.spec" -}}
terminationGracePeriodSeconds: {{ add 30 (.drainSeconds | default 0) }}
topologySpreadConstraints:
  {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
  - topologyKey: {{ . }}
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        {{- include "quotum.selector" (list $.root $.component) | nindent 8 }}
  {{- end }}
{{- end }}
