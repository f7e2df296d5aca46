# PostgreSQL, Redis, the API, a worker and beat. docs/install.md explains the settings.
name: diskscape

x-diskscape: &diskscape
  build:
    context: .
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  environment:
    DISKSCAPE_DATABASE_URL: postgresql://diskscape@postgres/diskscape
    PGPASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD=... in a file named .env}
    DISKSCAPE_REDIS_URL: redis://redis:6379/0
    DISKSCAPE_PUBLIC_URL:
    DISKSCAPE_TRUSTED_PROXIES:
    DISKSCAPE_HISTORY_DAYS:
    DISKSCAPE_SMTP_URL:
    DISKSCAPE_SMTP_FROM:
    DISKSCAPE_SMTP_CA_FILE:
    DISKSCAPE_WEBHOOK_CA_FILE:
    DISKSCAPE_ALERT_TO:
    DISKSCAPE_ALERT_GROUP_SECONDS:
    DISKSCAPE_ALERT_REMINDER:
    DISKSCAPE_ALERT_DIGEST:
    DISKSCAPE_ALERT_HOUR:
    DISKSCAPE_AZURE_SUBSCRIPTIONS:
    DISKSCAPE_AZURE_TENANT_ID:
    DISKSCAPE_AZURE_CLIENT_ID:
    DISKSCAPE_AZURE_CLIENT_SECRET:
    DISKSCAPE_AZURE_MANAGED_IDENTITY:
    DISKSCAPE_AZURE_CLOUD:
    DISKSCAPE_AZURE_SWEEP_MINUTES:
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  api:
    <<: *diskscape
    command: [serve, --host, 0.0.0.0]
    ports:
      # Agents need HTTPS, so only a proxy on this machine should reach the plain port.
      - 127.0.0.1:8470:8470
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8470/healthz')"]
      interval: 15s
      start_period: 30s

  worker:
    <<: *diskscape
    command: [worker]

  beat:
    <<: *diskscape
    command: [beat]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: diskscape
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD=... in a file named .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, diskscape]
      interval: 5s
      retries: 20

  # It needs no volume: owed work is in PostgreSQL, and Redis only delivers it.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  postgres:
