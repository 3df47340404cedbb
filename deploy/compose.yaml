# PostgreSQL, two servers and a proxy. docs/operations.md has the steps to start them.
name: cardhall

x-server: &server
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    CARDHALL_DB: postgresql://cardhall@postgres/cardhall
    CARDHALL_KEEP_MATCHES: ${CARDHALL_KEEP_MATCHES:-} # Such as 30d, in deploy/.env. Empty is for ever.
    # Only the proxy can reach the servers, and it overwrites X-Forwarded-For.
    CARDHALL_TRUSTED_PROXY: 0.0.0.0/0
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
  depends_on:
    postgres:
      condition: service_healthy
  networks: [front, back]
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 20s
  restart: unless-stopped

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: cardhall
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    healthcheck:
      # Over TCP, which the image keeps closed while it creates the database.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=cardhall]
      interval: 2s
      retries: 30
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [back]
    shm_size: 256m
    restart: unless-stopped

  server-a: *server
  server-b: *server

  proxy:
    image: haproxy:3.2
    depends_on: [server-a, server-b]
    ports: ["50051:50051", "443:8443"]
    volumes: ["./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    secrets: [tls]
    networks: [front]
    ulimits:
      nofile: 65536
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

networks:
  front: {}
  back:
    internal: true

secrets:
  tls:
    file: secrets/tls.pem

volumes:
  database: {}
