# An application with Quotum's sidecar, for a release named quotum in the namespace quotum.
# Change the two images, and make the two Secrets in the application's namespace.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: shop}
  template:
    metadata:
      labels: {app.kubernetes.io/name: shop}
    spec:
      # Or a Service whose name starts with quotum would add QUOTUM_* variables.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - name: quotum
          image: registry.example.com/quotum:0.2.0
          # This makes it start before the application, and stop after it.
          restartPolicy: Always
          args:
            - sidecar
            - --upstream=quotum-headless.quotum.svc:50051
            - --listen=127.0.0.1:50052
            # Leave this out if the application calls by gRPC alone.
            - --http-listen=127.0.0.1:50053
            - --metrics-listen=0.0.0.0:9464
            # To decide a dimension from leases, add a line such as: - --lease=api_calls
            - --tls-ca=/etc/quotum/tls/ca.crt
            # Leave these two out unless the servers ask for mutual TLS.
            - --tls-cert=/etc/quotum/tls/tls.crt
            - --tls-key=/etc/quotum/tls/tls.key
          env:
            - {name: QUOTUM_API_KEY_FILE, value: /etc/quotum/secrets/api-key}
          ports:
            - {name: quotum-metrics, containerPort: 9464}
          # A command, since the kubelet cannot reach a pod's loopback. There is no readiness
          # probe: the application must stay in service while Quotum is away.
          startupProbe:
            exec:
              command: [python, -c, "import socket; socket.create_connection(('127.0.0.1', 50052))"]
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 60
          resources:
            requests: {cpu: 100m, memory: 160Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: quotum-key, mountPath: /etc/quotum/secrets, readOnly: true}
            - {name: quotum-tls, mountPath: /etc/quotum/tls, readOnly: true}
      containers:
        - name: shop
          image: registry.example.com/shop:1.0.0
          env:
            - {name: QUOTUM_ADDRESS, value: "127.0.0.1:50052"}
            - {name: QUOTUM_URL, value: "http://127.0.0.1:50053"}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - name: quotum-key
          secret: {secretName: shop-quotum-key, defaultMode: 0440}
        - name: quotum-tls
          secret: {secretName: shop-quotum-tls, defaultMode: 0440}
