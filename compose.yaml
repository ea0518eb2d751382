# One server and its database, on this machine's loopback. Put a TLS proxy in front: see docs/running/server.md.
# Settings go in .env beside this file: POSTGRES_PASSWORD, and any JUNIOR_ variable.
name: junior-sealed

services:
  server:
    build: .
    restart: unless-stopped
    init: true
    env_file:
      - path: .env
        required: false
    environment:
      DATABASE_URL: postgres://junior@database/junior
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    ports:
      - 127.0.0.1:8787:8787
    volumes:
      - server:/var/lib/junior-sealed
    depends_on:
      database:
        condition: service_healthy
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # A relayed prompt is in this process's memory, which must reach neither a core dump nor swap.
    ulimits:
      core: 0
    mem_limit: 2g
    memswap_limit: 2g
    stop_grace_period: 20s

  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: junior
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    shm_size: 256m
    healthcheck:
      # Over TCP: while it first sets itself up, the image runs a server that listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=junior]
      interval: 5s
      retries: 12

volumes:
  server:
  database:
