# POSTGRES_PASSWORD=… docker compose -f docs/deploy/compose.yaml up
# For trying the whole stack. It connects as the database's owner: see running.md for production.
name: roundbook

x-roundbook: &roundbook
  build: { context: ../.., dockerfile: docs/deploy/Dockerfile }
  environment:
    DATABASE_URL: postgres://roundbook@postgres/roundbook
    PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
    REDIS_URL: redis://redis:6379/0
  volumes: [home:/var/lib/roundbook]
  stop_grace_period: 1m

services:
  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: roundbook
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck: { test: pg_isready -h 127.0.0.1 -U roundbook, interval: 2s, retries: 30 }
    restart: unless-stopped
  redis:
    image: redis:7
    command: [--save, ""]
    restart: unless-stopped
  migrate:
    <<: *roundbook
    command: [migrate]
    depends_on: { postgres: { condition: service_healthy } }
  serve:
    <<: *roundbook
    ports: [127.0.0.1:8000:8000]
    depends_on: { migrate: { condition: service_completed_successfully } }
    restart: unless-stopped
  worker:
    <<: *roundbook
    command: [worker]
    depends_on:
      migrate: { condition: service_completed_successfully }
      redis: { condition: service_started }
    restart: unless-stopped

volumes:
  database:
  home:
