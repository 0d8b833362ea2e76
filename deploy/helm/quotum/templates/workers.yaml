{{ include "quotum.deployment" (dict
  "root" .
  "component" "worker"
  "scheme" "http"
  "args" (list "worker" "--host" .Values.listenHost "--http-port" "8080")
) }}
