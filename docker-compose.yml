# A Temporal service for a team, on PostgreSQL, and workers for its campaigns. See docs/temporal-service.md.
name: concorde-e2e

# The schema that admin-tools installs must be the server's: change the two versions together.
x-server-image: &server-image temporalio/server:1.31.2
x-tools-image: &tools-image temporalio/admin-tools:1.31.2

# Only these containers can reach the database: it publishes no port.
x-database-password: &database-password ${CONCORDE_E2E_DB_PASSWORD:-temporal}

x-health-timing: &health-timing
  interval: 5s
  timeout: 3s
  retries: 12
  start_period: 60s

x-store: &store store:/store
x-model-map: &model-map ${CONCORDE_MODEL_MAP:-/dev/null}:/etc/concorde/models.json:ro
x-pi-models: &pi-models ${CONCORDE_E2E_PI_MODELS:-/dev/null}:/etc/pi/models.json:ro

x-concorde-e2e: &concorde-e2e
  build:
    context: .
    args:
      USER_ID: ${CONCORDE_E2E_UID:-1000}
  restart: unless-stopped
  depends_on:
    namespace:
      condition: service_completed_successfully
  env_file: ${CONCORDE_E2E_ENV_FILE:-/dev/null}
  # Workers on pi need bubblewrap, which Docker's default confinement stops. This line lifts it. See docs/temporal-service.md.
  # security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]

x-environment: &environment
  TEMPORAL_ADDRESS: temporal:7233
  CONCORDE_E2E_UI: http://127.0.0.1:8233
  CONCORDE_MODEL_MAP: /etc/concorde/models.json
  PI_CODING_AGENT_DIR: /etc/pi
  ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}

services:
  postgres:
    image: postgres:16.13-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: *database-password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      <<: *health-timing
      # Over TCP, because on first start a temporary server answers on the Unix socket and then goes away.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=temporal]

  schema:
    image: *tools-image
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      SQL_PLUGIN: postgres12
      SQL_HOST: postgres
      SQL_PORT: "5432"
      SQL_USER: temporal
      SQL_PASSWORD: *database-password
    volumes:
      - ./docker/set-up-schema.sh:/set-up-schema.sh:ro
    command: [sh, /set-up-schema.sh]

  temporal:
    image: *server-image
    restart: unless-stopped
    depends_on:
      schema:
        condition: service_completed_successfully
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *database-password
      # Inside the container. `ports` decides who can reach it.
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic-config.yaml
    volumes:
      - ./docker/dynamic-config.yaml:/etc/temporal/dynamic-config.yaml:ro
    ports:
      - 127.0.0.1:7233:7233
    healthcheck:
      <<: *health-timing
      # The image holds the server and BusyBox, but no `temporal` command.
      test: [CMD, nc, -z, 127.0.0.1, "7233"]

  namespace:
    image: *tools-image
    depends_on:
      temporal:
        condition: service_healthy
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    volumes:
      - ./docker/create-namespace.sh:/create-namespace.sh:ro
    command: [sh, /create-namespace.sh]

  ui:
    image: temporalio/ui:2.52.0
    restart: unless-stopped
    depends_on:
      namespace:
        condition: service_completed_successfully
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      # The UI is served over plain HTTP. Cancelling and terminating need this cookie.
      TEMPORAL_CSRF_COOKIE_INSECURE: "true"
      TEMPORAL_DISABLE_NEWS_FETCH: "true"
    ports:
      - 127.0.0.1:8233:8080
    healthcheck:
      <<: *health-timing
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/healthz"]

  # Its home and its projects are in the container's own file system, so no two workers share them.
  worker:
    <<: *concorde-e2e
    command: [concorde-e2e, worker, --slots, "${CONCORDE_E2E_SLOTS:-2}"]
    environment: *environment
    volumes: [*store, *model-map, *pi-models]
    # On SIGTERM it finishes the trials that it has.
    stop_grace_period: ${CONCORDE_E2E_DRAIN:-2h}

  # For `docker compose exec`. It stays up, since a campaign is driven from where it began and outlives its command.
  cli:
    <<: *concorde-e2e
    profiles: [cli]
    # After a restart, the runtime goes on with the campaigns that were under way.
    command: [sh, -c, "concorde-e2e runtime start; exec sleep infinity"]
    working_dir: /campaigns
    environment:
      <<: *environment
      CONCORDE_CHECKOUT: /concorde
    volumes:
      - *store
      - *model-map
      - *pi-models
      - cli-state:/home/node/state
      - ${CONCORDE_CHECKOUT:-/dev/null}:/concorde:ro
      - ${CONCORDE_E2E_CAMPAIGNS:-./examples}:/campaigns

volumes:
  database:
  store:
  cli-state:
