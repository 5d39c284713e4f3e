tools:
  - name: get_issue
    description: Get one issue of the tracker by its number.
    inputSchema: &one
      type: object
      properties: { number: { type: integer } }
      required: [number]
    outputExample: { title: Crash on start, state: open }
  - name: close_issue
    description: Close an issue of the tracker.
    inputSchema: *one
    outputExample: { state: closed }
  - name: search_issues
    description: Search the issues of the tracker by words.
    inputSchema:
      type: object
      properties: { query: { type: string } }
      required: [query]
    outputExample: [{ number: 7, title: Crash on start }]
