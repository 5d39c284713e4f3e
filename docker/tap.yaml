# Laid over either stack, this turns the lab into a tap in front of real servers. The client's settings stay as they are.
services:
  lab:
    command:
      - tap
      - --mcp=${MCP_URL:?the MCP server, as a container reaches it}
      - --model=${MODEL_URL:?the base URL of the model, ending in /v1}
    extra_hosts:
      - host.docker.internal:host-gateway
