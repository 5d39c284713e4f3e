# LibreChat at http://127.0.0.1:3080, with the lab as its model and its MCP server. Not tested: see docs/deploy.md.
name: lab-librechat
services:
  lab:
    extends: { file: ../lab.yaml, service: lab }
  mongodb:
    image: mongo:8.0.20
    healthcheck:
      test: [CMD, mongosh, --quiet, --eval, "db.runCommand({ ping: 1 })"]
      interval: 5s
      retries: 20
  librechat:
    image: ${LIBRECHAT_IMAGE:-ghcr.io/danny-avila/librechat:v0.8.7}
    depends_on:
      lab: { condition: service_healthy }
      mongodb: { condition: service_healthy }
    environment:
      HOST: 0.0.0.0
      MONGO_URI: mongodb://mongodb:27017/LibreChat
      DOMAIN_CLIENT: http://127.0.0.1:3080
      DOMAIN_SERVER: http://127.0.0.1:3080
      ENDPOINTS: custom,agents
      SEARCH: "false"
      ALLOW_REGISTRATION: "true"
      ALLOW_EMAIL_LOGIN: "true"
      ALLOW_UNVERIFIED_EMAIL_LOGIN: "true"
      BAN_VIOLATIONS: "false"
      # Public values, for a stack that is thrown away.
      CREDS_KEY: "0000000000000000000000000000000000000000000000000000000000000000"
      CREDS_IV: "00000000000000000000000000000000"
      JWT_SECRET: local-only
      JWT_REFRESH_SECRET: local-only-refresh
    volumes:
      - ./librechat.yaml:/app/librechat.yaml:ro
    ports:
      - 127.0.0.1:3080:3080
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3080/health"]
      interval: 5s
      retries: 40
