# The dashboard, two workers and PostgreSQL. docs/operating.md says how to start, back up and upgrade it.
name: mendlink

x-mendlink: &mendlink
  build: .
  restart: unless-stopped
  stop_grace_period: 30s # A worker lets the checks under way end.
  environment:
    MENDLINK_DB: postgresql://mendlink@database/mendlink
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    # These are passed on if .env sets them.
    MENDLINK_ALLOW_NETWORKS:
    MENDLINK_CONTACT:
    MENDLINK_MAIL_FROM:
    MENDLINK_PUBLIC_URL:
    MENDLINK_SMTP_URL:
    MENDLINK_TRUSTED_PROXIES:
  volumes:
    - key:/data # All share the key that encrypts the sites' credentials.
  depends_on:
    database:
      condition: service_healthy

services:
  dashboard:
    <<: *mendlink
    command: ["serve", "--host", "0.0.0.0", "--no-worker"]
    ports:
      - "127.0.0.1:8080:8080"

  worker:
    <<: *mendlink
    command: ["worker"]
    healthcheck:
      disable: true # The image's own asks the dashboard.
    deploy:
      replicas: 2

  database:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    command: ["postgres", "-c", "max_connections=200"]
    environment:
      POSTGRES_USER: mendlink
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "mendlink"]
      interval: 5s
      retries: 12
    volumes:
      - database:/var/lib/postgresql/data

volumes:
  database:
  key:
