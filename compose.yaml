# One machine with PostgreSQL and Redis, behind a proxy on that machine: see docs/operators/deploying.md.
name: placemusic

x-placemusic: &placemusic
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: .env  # Any other PLACEMUSIC_* setting, such as those for S3.
  environment:
    PLACEMUSIC_DATABASE_URL: postgresql://placemusic:${POSTGRES_PASSWORD:?set it in .env}@postgres/placemusic
    PLACEMUSIC_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    PLACEMUSIC_LOG_FORMAT: ${PLACEMUSIC_LOG_FORMAT:-json}
    # The proxy seems to call from Docker's own network. Nobody else can, as the port is on loopback.
    PLACEMUSIC_TRUSTED_PROXIES: ${PLACEMUSIC_TRUSTED_PROXIES:-10.0.0.0/8,172.16.0.0/12,192.168.0.0/16}
  volumes: ["data:/data"]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  web:
    <<: *placemusic
    command: [serve, --web-only, --host, 0.0.0.0, --processes, "${WEB_PROCESSES:-2}"]
    ports: ["127.0.0.1:8000:8000"]

  worker:
    <<: *placemusic
    command: [worker]
    healthcheck: {disable: true}

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: placemusic
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, placemusic]
      interval: 5s
      start_period: 1m

  redis:
    image: redis:7
    restart: unless-stopped
    # It holds nothing that needs keeping.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep PONG]
      interval: 5s

volumes:
  data:
  postgres:
