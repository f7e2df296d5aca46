# PostgreSQL, Redis, a migration, the API, a worker and beat; with the profile "tls", also a proxy.
# Settings go in .env, and secrets and certificates in .secrets/. See docs/install.md.
name: diskscape

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  logging: &logging
    driver: local

x-diskscape: &diskscape
  <<: *confined
  build:
    context: .
    dockerfile: deploy/Dockerfile
  init: true
  env_file: .env
  environment:
    DISKSCAPE_DATABASE_URL: ${DISKSCAPE_DATABASE_URL-postgresql://diskscape@postgres/diskscape}
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD=... in a file named .env}
    DISKSCAPE_REDIS_URL: ${DISKSCAPE_REDIS_URL-redis://redis:6379/0}
    DISKSCAPE_TRUSTED_PROXIES: ${DISKSCAPE_TRUSTED_PROXIES-${FRONT_SUBNET:-172.29.84.0/28}}
  networks: [front, data]
  tmpfs: [/tmp]
  volumes:
    - data:/var/lib/diskscape
    - ./.secrets:/run/secrets:ro
  stop_grace_period: 45s
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

# It passes while beat's ticks are being worked, so it covers both.
x-ticks-are-worked: &ticks-are-worked
  test: [CMD, diskscape, doctor, --only, worker]
  interval: 60s
  timeout: 30s
  start_period: 60s

services:
  migrate:
    <<: *diskscape
    command: [migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *diskscape
    command: [serve, --host, 0.0.0.0, --port, "8470"]
    ports:
      # Agents need HTTPS, so only a proxy on this machine should reach the plain port.
      - 127.0.0.1:8470:8470
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:8470/healthz')
      interval: 15s
      timeout: 10s
      start_period: 60s

  worker:
    <<: *diskscape
    command: [worker]
    healthcheck: *ticks-are-worked

  beat:
    <<: *diskscape
    command: [beat]
    healthcheck: *ticks-are-worked

  postgres:
    image: postgres:15
    restart: unless-stopped
    logging: *logging
    shm_size: 256mb
    environment:
      POSTGRES_USER: diskscape
      POSTGRES_PASSWORD: *password
    networks: [data]
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, diskscape]
      interval: 5s
      retries: 20

  # It needs no volume: owed work is in PostgreSQL, and Redis only delivers it.
  redis:
    <<: *confined
    image: redis:7
    user: redis
    command: [redis-server, --save, ""]
    networks: [data]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  proxy:
    <<: *confined
    profiles: [tls]
    image: caddy:2
    # The second lets it read a key that belongs to you.
    cap_add: [NET_BIND_SERVICE, DAC_OVERRIDE]
    networks: [front]
    ports:
      - 443:443
    tmpfs: [/config, /data]
    volumes:
      - ./deploy/proxy/Caddyfile:/etc/caddy/Caddyfile:ro
      - ./.secrets/tls:/etc/tls:ro
    depends_on:
      api:
        condition: service_healthy
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "443"]
      interval: 15s

networks:
  # Its addresses are fixed so that the API knows whose X-Forwarded- headers to believe.
  front:
    ipam:
      config:
        - subnet: ${FRONT_SUBNET:-172.29.84.0/28}
  data:
    internal: true

volumes:
  data:
  postgres:
