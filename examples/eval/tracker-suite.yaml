# Your own tools and cases, with the inventory's tools as further distractors.
catalog: [tracker.yaml, inventory]
tools: [3, 50]
distractors: [random, similar]
repeats: 2
cases:
  - prompt: Get issue 7.
    expect: { tool: get_issue, arguments: { number: 7 } }
  - prompt: Search the issues for "crash".
    expect: { tool: search_issues, arguments: { query: { $regex: "(?i)crash" } } }
  - prompt: Get issues 7 and 8.
    expect:
      - { tool: get_issue, arguments: { number: 7 } }
      - { tool: get_issue, arguments: { number: 8 } }
  - prompt: Close issue 7.
    expect: close_issue
    allow: get_issue
  - prompt: Good morning!
    expect: none
