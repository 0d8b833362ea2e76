image:
  # Required: where you pushed the image of deploy/Dockerfile.
  repository: ""
  # The chart's appVersion unless set. It may end with @sha256:...
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

# production or staging.
environment: production

# The zone of the sweeps' schedule.
timeZone: UTC

# Each names a key of a Secret that you make, and is mounted as a file. One with no name is unset.
secrets:
  databaseUrl: {name: quotum, key: database-url}
  redisUrl: {name: quotum, key: redis-url}
  encryptionKeys: {name: quotum, key: encryption-keys}
  # Only the migration is given this.
  ownerDatabaseUrl: {name: quotum-owner, key: database-url}
  # The runtime role on a standby, for QueryUsage and ReadLedger.
  reportsDatabaseUrl: {name: "", key: reports-database-url}
  smtpUrl: {name: "", key: smtp-url}
  # Workers call Stripe with it. Servers use it only for CreateCheckout and CreatePortal.
  stripeApiKey: {name: "", key: stripe-api-key}
  stripeWebhookSecrets: {name: "", key: stripe-webhook-secrets}
  asaasApiKey: {name: "", key: asaas-api-key}
  asaasWebhookToken: {name: "", key: asaas-webhook-token}
  costWindowRedisUrl: {name: "", key: cost-window-redis-url}

# For gRPC, and for the HTTP port once httpApi is enabled. Set either secretName or allowPlaintext.
tls:
  # A Secret with tls.crt and tls.key, as cert-manager makes.
  secretName: ""
  # With a name, callers must show a certificate that one of these authorities signed.
  clientCa: {name: "", key: ca.crt}
  # For a mesh that encrypts traffic itself.
  allowPlaintext: false

# The API over HTTP and JSON, on the HTTP port. With tls.secretName, that whole port becomes HTTPS.
httpApi:
  enabled: false
  # Web pages that may call it. Each shows its API key to every visitor.
  origins: []

# Variables that hold no secret, for every pod, such as QUOTUM_MAIL_FROM and OTEL_*.
# A collector's key, in OTEL_EXPORTER_OTLP_HEADERS, belongs in pods.env with a valueFrom.
settings: {}

# The text of a catalog, applied after each migration: --set-file catalog=catalog.yaml
catalog: ""

# "::" in a cluster whose pods have IPv6 addresses first.
listenHost: 0.0.0.0

server:
  # Without autoscaling, set `replicas`, which is 2 otherwise.
  autoscaling: {enabled: true, minReplicas: 2, maxReplicas: 4, targetCpuPercent: 70}
  # How long a server that is being removed keeps serving, while its address is withdrawn.
  drainSeconds: 5
  # A server is one event loop, so add replicas and not cores.
  resources:
    requests: {cpu: "1", memory: 256Mi}
    limits: {memory: 512Mi}

worker:
  # As for servers.
  autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 4, targetCpuPercent: 70}
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {memory: 512Mi}

# The migration, the catalog and the CronJobs.
jobs:
  resources:
    requests: {cpu: 100m, memory: 192Mi}
    limits: {memory: 512Mi}

migration:
  # Turn it off to run `quotum migrate` yourself, and keep the owner's URL out of the cluster.
  enabled: true

sweeps:
  suspend: false

# For servers and for workers.
disruptionBudget:
  enabled: true
  maxUnavailable: 1

# For the HTTP port. /metrics and the probes are never routed.
ingress:
  enabled: false
  className: ""
  host: ""
  # Empty if the controller has the certificate.
  tlsSecretName: ""
  annotations: {}
  # With httpApi, these may be added: /ofrep, /openapi.json, /quotum.v1.EntitlementService and so on.
  paths: [/gateways, /widgets, /console]

# The addresses or networks of the proxies whose X-Forwarded-For is believed.
trustedProxies: []

# How Prometheus finds servers and workers.
metrics:
  # Adds prometheus.io/scrape and its companions to the pods.
  annotations: false
  podMonitor:
    enabled: false
    # What your Prometheus selects PodMonitors by.
    labels: {}
    # At most a minute, or the alerts would miss things.
    interval: 30s
    # For servers whose HTTP port has TLS. Unless set, Prometheus trusts the ca.crt of
    # tls.secretName, and expects the name of the Service that ends in -web.
    tlsConfig: {}

# Each *From is a list of NetworkPolicy peers. An empty one admits nobody.
networkPolicy:
  enabled: true
  grpcFrom:
    - podSelector: {}
  httpFrom: []
  metricsFrom: []
  # With rules here, the pods reach only these and DNS. Without, anything.
  egress: []

# For every pod.
pods:
  labels: {}
  annotations: {}
  # One that exists already. Quotum never calls Kubernetes' API.
  serviceAccountName: ""
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}
  # Set these to null where the platform assigns them.
  securityContext: {runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001}
  # As in a pod's spec: for a valueFrom, Postgres's authority, or mail templates.
  env: []
  volumes: []
  volumeMounts: []
