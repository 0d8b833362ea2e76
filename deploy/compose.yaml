# Quotum in production mode on one host. Run deploy/compose/make-secrets.sh first.
name: quotum

x-quotum: &quotum
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  # Raw, or Compose would take the start of an Asaas key, $aact_, for a variable.
  env_file: [{path: secrets/settings.env, format: raw}]
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-running: &running
  <<: *quotum
  restart: unless-stopped
  stop_grace_period: 30s
  secrets: [database_url, redis_url, encryption_keys]
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - |
        import http.client, ssl
        def status(connection):
            connection.request("GET", "/readyz")
            return connection.getresponse().status
        try:
            found = status(http.client.HTTPConnection("127.0.0.1:8080"))
        except (OSError, http.client.HTTPException):
            # The port has TLS, under a certificate that does not name loopback.
            unchecked = ssl._create_unverified_context()
            found = status(http.client.HTTPSConnection("127.0.0.1:8080", context=unchecked))
        raise SystemExit(found != 200)
    interval: 10s
    timeout: 5s
    start_period: 60s
  depends_on:
    migrate: {condition: service_completed_successfully}
    valkey: {condition: service_started}

x-settings: &settings
  QUOTUM_DATABASE_URL_FILE: /run/secrets/database_url
  QUOTUM_REDIS_URL_FILE: /run/secrets/redis_url
  QUOTUM_ENCRYPTION_KEYS_FILE: /run/secrets/encryption_keys

services:
  server:
    <<: *running
    command: [serve, --grpc-port, "50051", --http-port, "8080"]
    environment:
      <<: *settings
      # Only this host can reach the ports. Set up TLS before you publish them more widely.
      QUOTUM_ALLOW_PLAINTEXT: "true"
      # For the API over HTTP and JSON, add QUOTUM_HTTP_API=true to secrets/settings.env.
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8080:8080"]

  worker:
    <<: *running
    command: [worker, --schedule, --http-port, "8080", --host, 0.0.0.0]
    environment: *settings

  migrate:
    <<: *quotum
    command: [migrate]
    environment:
      QUOTUM_DATABASE_URL_FILE: /run/secrets/database_url
      QUOTUM_OWNER_DATABASE_URL_FILE: /run/secrets/owner_database_url
    secrets: [database_url, owner_database_url]
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:18
    restart: unless-stopped
    stop_grace_period: 1m
    shm_size: 256m
    environment:
      POSTGRES_PASSWORD_FILE: /run/secrets/postgres_password
    secrets: [postgres_password, owner_password]
    volumes:
      # Not /var/lib/postgresql/data, as it was before 18.
      - postgres:/var/lib/postgresql
      - ./compose/create-database.sql:/docker-entrypoint-initdb.d/create-database.sql:ro
    healthcheck:
      # Over TCP, since the server that runs the first start's scripts listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, postgres]
      interval: 2s
      start_period: 60s

  valkey:
    image: valkey/valkey:9
    restart: unless-stopped
    command: [valkey-server, /run/secrets/valkey_conf, --port, "6379", --save, ""]
    secrets: [valkey_conf]

volumes:
  postgres:

secrets:
  database_url: {file: secrets/database_url}
  encryption_keys: {file: secrets/encryption_keys}
  owner_database_url: {file: secrets/owner_database_url}
  owner_password: {file: secrets/owner_password}
  postgres_password: {file: secrets/postgres_password}
  redis_url: {file: secrets/redis_url}
  valkey_conf: {file: secrets/valkey_conf}
