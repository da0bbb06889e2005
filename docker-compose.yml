# Neo4j, and the server of one workspace, which also keeps it in sync. See docs/running/server.md.
services:
  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set it to a password of at least 8 characters, without a slash}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      # Keeps Neo4j Browser from loading analytics scripts, or reaching any other outside host.
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; img-src 'self' data:; font-src 'self' data:; style-src 'self' 'unsafe-inline';
        connect-src 'self' ws://127.0.0.1:* http://127.0.0.1:* ws://localhost:* http://localhost:*;
        base-uri 'none'; object-src 'none'; form-action 'self'; frame-ancestors 'none'
      NEO4J_server_memory_heap_max__size: ${GRAPHDB_HEAP:-2g}
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j-data:/data
    stop_grace_period: 1m
    healthcheck:
      # Over HTTP, which needs no password on a command line.
      test: [CMD, wget, --quiet, --output-document=/dev/null, "http://127.0.0.1:7474"]
      interval: 5s
      retries: 12
      start_period: 1m

  # Only for single commands: docker compose run --rm sync load people.csv
  sync: &application
    build: .
    command: [sync]
    profiles: [commands]
    init: true
    user: ${GRAPHDB_USER:-1000:1000}
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set it to a password of at least 8 characters, without a slash}
      # These are passed on only if they are set.
      GRAPHDB_TOKEN:
      GRAPHDB_READ_TOKEN:
      GH_TOKEN:
      GH_HOST:
      GITLAB_TOKEN:
      GITLAB_HOST:
      JIRA_URL:
      JIRA_USER:
      JIRA_API_TOKEN:
    volumes:
      - type: bind
        source: ${GRAPHDB_WORKSPACE:?set it to the folder of your workspace}
        target: /workspace
        bind:
          create_host_path: false

  serve:
    <<: *application
    profiles: []
    # It follows [schedule] in graphdb.toml, and without one syncs hourly.
    command: [serve, --host, 0.0.0.0, --url, "${GRAPHDB_URL:-http://127.0.0.1:8765}", --every, 1h]
    restart: unless-stopped
    stop_grace_period: 30s
    ports:
      - 127.0.0.1:8765:8765

volumes:
  neo4j-data:
