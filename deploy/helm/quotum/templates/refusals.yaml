{{- /* Values that would install something unsafe or unreachable. All are reported at once. */ -}}
{{- $values := .Values -}}
{{- $tls := $values.tls -}}
{{- $policy := $values.networkPolicy -}}
{{- $problems := list -}}

{{- if not $values.image.repository -}}
  {{- $problems = append $problems "Set image.repository to where you pushed the image of deploy/Dockerfile." -}}
{{- else if regexMatch "[:@][^/]*$" $values.image.repository -}}
  {{- $problems = append $problems "Move the tag or digest from image.repository to image.tag." -}}
{{- end -}}

{{- if not (or $tls.secretName $tls.allowPlaintext) -}}
  {{- $problems = append $problems "gRPC has no TLS. Set tls.secretName to a Secret with tls.crt and tls.key, or choose plaintext with tls.allowPlaintext=true." -}}
{{- else if and $tls.secretName $tls.allowPlaintext -}}
  {{- $problems = append $problems "Set only one of tls.secretName and tls.allowPlaintext." -}}
{{- else if and $tls.clientCa.name $tls.allowPlaintext -}}
  {{- $problems = append $problems "tls.clientCa has no effect on plaintext. Set tls.secretName in place of tls.allowPlaintext." -}}
{{- end -}}

{{- $needed := list "databaseUrl" "redisUrl" "encryptionKeys" -}}
{{- if $values.migration.enabled -}}
  {{- $needed = append $needed "ownerDatabaseUrl" -}}
{{- end -}}
{{- range $needed -}}
  {{- if not (get $values.secrets .).name -}}
    {{- $problems = append $problems (printf "Set secrets.%s.name to the Secret that holds it." .) -}}
  {{- end -}}
{{- end -}}
{{- if deepEqual $values.secrets.databaseUrl $values.secrets.ownerDatabaseUrl -}}
  {{- $problems = append $problems "secrets.databaseUrl and secrets.ownerDatabaseUrl are the same. Servers need a role of their own, which cannot pass a limit." -}}
{{- end -}}

{{- $owned := dict
  "QUOTUM_ENVIRONMENT" "environment"
  "QUOTUM_SCHEDULE_TIME_ZONE" "timeZone"
  "QUOTUM_HOST" "listenHost"
  "QUOTUM_GRPC_PORT" "a Service of your own"
  "QUOTUM_HTTP_PORT" "a Service of your own"
  "QUOTUM_HTTP_API" "httpApi.enabled"
  "QUOTUM_HTTP_API_ORIGINS" "httpApi.origins"
  "QUOTUM_TLS_CERT" "tls.secretName"
  "QUOTUM_TLS_KEY" "tls.secretName"
  "QUOTUM_TLS_CLIENT_CA" "tls.clientCa"
  "QUOTUM_ALLOW_PLAINTEXT" "tls.allowPlaintext"
  "FORWARDED_ALLOW_IPS" "trustedProxies"
-}}
{{- range keys $values.secrets -}}
  {{- $_ := set $owned (include "quotum.variable" .) (print "secrets." .) -}}
{{- end -}}
{{- $names := keys $values.settings -}}
{{- range $values.pods.env -}}
  {{- $names = append $names (toString .name) -}}
{{- end -}}
{{- range $name := sortAlpha $names -}}
  {{- with get $owned ($name | upper | trimSuffix "_FILE") -}}
    {{- $problems = append $problems (printf "Do not set %s yourself. Use %s." $name .) -}}
  {{- end -}}
{{- end -}}

{{- range $component := list "server" "worker" -}}
  {{- $own := get $values $component -}}
  {{- if $own.autoscaling.enabled -}}
    {{- if hasKey $own "replicas" -}}
      {{- $problems = append $problems (printf "Autoscaling would ignore %[1]s.replicas. Remove it, or set %[1]s.autoscaling.enabled=false." $component) -}}
    {{- end -}}
    {{- if gt (int $own.autoscaling.minReplicas) (int $own.autoscaling.maxReplicas) -}}
      {{- $problems = append $problems (printf "Raise %s.autoscaling.maxReplicas to at least minReplicas." $component) -}}
    {{- end -}}
    {{- if not (dig "requests" "cpu" "" $own.resources) -}}
      {{- $problems = append $problems (printf "Set %s.resources.requests.cpu, which autoscaling measures against." $component) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- if $values.httpApi.enabled -}}
  {{- if and $policy.enabled (not $policy.httpFrom) -}}
    {{- $problems = append $problems "The network policy would shut out the callers of the HTTP API. Name their pods in networkPolicy.httpFrom." -}}
  {{- end -}}
{{- else if or $values.httpApi.origins (regexMatch " /(ofrep|openapi|quotum)" (print " " (join " " $values.ingress.paths))) -}}
  {{- $problems = append $problems "httpApi.origins, and the API's routes in ingress.paths, need httpApi.enabled=true." -}}
{{- end -}}

{{- if $values.ingress.enabled -}}
  {{- if not $values.ingress.host -}}
    {{- $problems = append $problems "Set ingress.host." -}}
  {{- end -}}
  {{- if and $policy.enabled (not $policy.httpFrom) -}}
    {{- $problems = append $problems "The network policy would shut out the ingress controller. Name its pods in networkPolicy.httpFrom." -}}
  {{- end -}}
  {{- if and (contains "/console" (join " " $values.ingress.paths)) (not $values.trustedProxies) -}}
    {{- $problems = append $problems "Behind an ingress, one person's failed sign-ins would lock others out of the console. Set trustedProxies to the controller's network, or take /console out of ingress.paths." -}}
  {{- end -}}
{{- end -}}

{{- if and (or $values.metrics.annotations $values.metrics.podMonitor.enabled) $policy.enabled (not $policy.metricsFrom) -}}
  {{- $problems = append $problems "The network policy would shut out Prometheus. Name its pods in networkPolicy.metricsFrom." -}}
{{- end -}}

{{- with $problems -}}
  {{- fail (print "\n" (join "\n" .)) -}}
{{- end -}}
