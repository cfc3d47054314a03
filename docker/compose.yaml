# Neo4j and the API. It needs NEO4J_PASSWORD and GRAPHKB_API_KEY: see docs/docker.md.
name: graphkb

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

services:
  neo4j:
    <<: *service
    image: neo4j:2026.11-community
    # The image reads each NEO4J_ variable as a setting, with _ for a dot and __ for an underscore.
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set it in docker/.env, as docs/docker.md shows}
      NEO4J_server_memory_heap_max__size: ${NEO4J_HEAP:-2g}
      NEO4J_server_memory_pagecache_size: ${NEO4J_PAGE_CACHE:-1g}
      NEO4J_dbms_usage__report_enabled: "false"
      # No query may read a file or fetch an address, whichever client sends it.
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_internal_dbms_cypher__ip__blocklist: "0.0.0.0/0,::/0"
    ports:
      - "127.0.0.1:7474:7474"
      - "127.0.0.1:7687:7687"
    volumes:
      - graph:/data
      - logs:/logs
    healthcheck:
      test: ["CMD", "wget", "-q", "-O", "/dev/null", "http://127.0.0.1:7474"]
      interval: 10s
      timeout: 10s
      retries: 6
      start_period: 2m
    # Neo4j writes a checkpoint as it stops. Killed sooner, it has to recover at the next start.
    stop_grace_period: 2m

  api:
    <<: *service
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        PIP_EXTRA_INDEX_URL: ${TORCH_INDEX:-}
    environment:
      # With neo4j://, the driver would be routed to localhost, which is what Neo4j advertises.
      GRAPHKB_DB: bolt://neo4j:7687
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set it in docker/.env, as docs/docker.md shows}
      GRAPHKB_API_KEY: ${GRAPHKB_API_KEY:?set it in docker/.env, as docs/docker.md shows}
      # Without a value, it is passed on only if it is set.
      GRAPHKB_READ_KEY:
    ports:
      - "127.0.0.1:${GRAPHKB_PORT:-8000}:8000"
    volumes:
      - cache:/var/cache/graphkb
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    depends_on:
      neo4j:
        condition: service_healthy
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - >-
          import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000);
          c.request('GET', '/ready'); raise SystemExit(c.getresponse().status != 200)
      interval: 15s
      timeout: 15s
      retries: 4
      start_period: 1m

volumes:
  graph:
  logs:
  cache:
