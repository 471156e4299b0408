# A queue and its workers on one host. Build the image `ama` from alpine.Dockerfile, with what your project needs added.
#   export QUEUE_PASSWORD="$(openssl rand -hex 24)" ANTHROPIC_API_KEY=...
#   docker compose -f workers.compose.yml up --scale worker=4
#   AMA_QUEUE_URL="redis://:$QUEUE_PASSWORD@127.0.0.1" ama workflow run migrate.js --permission-mode full-auto --queue
services:
  queue:
    image: valkey/valkey:9
    command:
      [
        "valkey-server",
        "--appendonly",
        "yes",
        "--maxmemory-policy",
        "noeviction",
        "--requirepass",
        "${QUEUE_PASSWORD:?}",
      ]
    # For other hosts, turn TLS on before you open this further.
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["queue:/data"]
    restart: unless-stopped

  worker:
    image: ama
    command: ["worker", "--permission-mode", "full-auto", "--concurrency", "2", "--grace", "100"]
    environment:
      AMA_QUEUE_URL: "redis://:${QUEUE_PASSWORD:?}@queue"
      ANTHROPIC_API_KEY: "${ANTHROPIC_API_KEY:?}"
    user: "1000"
    depends_on: ["queue"]
    stop_grace_period: 2m
    restart: unless-stopped

volumes:
  queue:
