# Open WebUI at http://127.0.0.1:8080, with the lab as its model and its MCP server. Not tested: see docs/deploy.md.
name: lab-open-webui
services:
  lab:
    extends: { file: ../lab.yaml, service: lab }
  open-webui:
    image: ${OPEN_WEBUI_IMAGE:-ghcr.io/open-webui/open-webui:v0.12.4}
    depends_on:
      lab: { condition: service_healthy }
    env_file: open-webui.env
    environment:
      WEBUI_AUTH: "false"
      WEBUI_SECRET_KEY: local-only
      OFFLINE_MODE: "true"
    ports:
      - 127.0.0.1:8080:8080
