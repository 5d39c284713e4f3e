# LibreChat. Save as librechat.yaml.
version: 1.3.17
mcpSettings:
  allowedAddresses:
    - lab:8000
mcpServers:
  lab:
    type: streamable-http
    url: http://lab:8000/mcp
    requiresOAuth: false
    timeout: 60000
    initTimeout: 30000
    headers:
      X-Chat-Id: "{{LIBRECHAT_BODY_CONVERSATIONID}}"
      X-Message-Id: "{{LIBRECHAT_BODY_MESSAGEID}}"
      X-Lab-Token: local-only
endpoints:
  custom:
    - name: Lab
      apiKey: none
      baseURL: http://lab:8000/v1
      models:
        default:
          - lab-model
        fetch: true
      titleConvo: false
      headers:
        X-Chat-Id: "{{LIBRECHAT_BODY_CONVERSATIONID}}"
        X-Message-Id: "{{LIBRECHAT_BODY_MESSAGEID}}"
        X-Lab-Token: local-only
modelSpecs:
  addedEndpoints:
    - Lab
  list:
    - name: lab
      label: Tool-call lab
      default: true
      mcpServers:
        - lab
      preset:
        endpoint: Lab
        model: lab-model
        promptPrefix: |-
          You are an assistant in LibreChat, with tools from an MCP server.
          - When a tool on offer can answer the request, call it at once. Do not announce the call, or answer from memory.
          - Use only names from the list of tools, letter for letter. They have the form TOOL_mcp_lab: keep the whole of it.
          - Make each call through the tool-calling interface, never as text in your reply.
          - Give every required argument, with the type that its schema names, and no argument that the schema lacks.
          - Take values from the user's words or from earlier results. If a required one is in neither, ask for it.
          - When no tool fits, call none, and say so.
          - Answer from the results alone. If a tool failed or found nothing, say that, and make nothing up.
