# Not run: this file has never been started. See docs/guides/deployment.md.
# Two Foyer processes on 127.0.0.1:3001 and 3002, for nginx on the host, and a replica set of one node.
x-foyer: &foyer
  build: .
  init: true
  restart: unless-stopped
  # Longer than FOYER_DRAIN_SECONDS (10) plus the longest tool_timeout_seconds (60) of any tenant.
  stop_grace_period: 90s
  depends_on:
    mongo: { condition: service_healthy }
  volumes:
    - ./config:/app/config:ro
    - models:/app/.foyer
  # Also the place for a model's key and FOYER_ADMIN_KEY.
  env_file: .env
  environment:
    MONGODB_URI: mongodb://mongo:27017/foyer?replicaSet=foyer
    FOYER_SECRET: ${FOYER_SECRET:?Put 32 random characters or more in .env}
    FOYER_PUBLIC_URL: ${FOYER_PUBLIC_URL:?Put the address that browsers use in .env}
    FOYER_TRUST_PROXY: "1"

services:
  foyer-1:
    <<: *foyer
    ports: ["127.0.0.1:3001:3000"]
  foyer-2:
    <<: *foyer
    ports: ["127.0.0.1:3002:3000"]
  # It has no password, so publish no port for it.
  mongo:
    image: mongo:8.0
    restart: unless-stopped
    command: [--replSet, foyer, --bind_ip_all, --slowOpSampleRate, "0"]
    environment:
      # The image turns on per-CPU caches, with which mongod 8 crashes or refuses to start on Linux 6.19 and some later ones.
      GLIBC_TUNABLES: glibc.pthread.rseq=1
    volumes:
      - mongo:/data/db
    healthcheck:
      test:
        - CMD
        - mongosh
        - --quiet
        - --eval
        - >-
          try { rs.status() } catch (error) { rs.initiate({ _id: 'foyer', members: [{ _id: 0, host: 'mongo:27017' }] }) }
          quit(db.hello().isWritablePrimary ? 0 : 1)
      interval: 10s
      retries: 12

volumes:
  models:
  mongo:
