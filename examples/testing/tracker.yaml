name: tracker
tools:
  - name: get_issue
    description: Read an issue.
    inputSchema: { type: object, properties: { id: { type: integer } }, required: [id] }
  - name: close_issue
    description: Close an issue.
    inputSchema: { type: object, properties: { id: { type: integer } }, required: [id] }

rules:
  - { tool: get_issue, state: start, data: { id: "{{arguments.id}}", status: open } }
  - { tool: get_issue, state: closed, data: { id: "{{arguments.id}}", status: closed } }
  - { tool: close_issue, arguments: { id: 7 }, setState: closed, text: "Closed issue {{arguments.id}}." }

model:
  - { user: close issue 7, calls: [{ tool: close_issue, arguments: { id: 7 } }] }
  - { afterTool: close_issue, error: true, calls: [{ tool: close_issue, arguments: { id: 7 } }] }
  - { afterTool: close_issue, error: false, calls: [{ tool: get_issue, arguments: { id: 7 } }] }
  - { afterTool: get_issue, result: { status: closed }, text: Issue 7 is closed. }
