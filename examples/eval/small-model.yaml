# Small enough for a model that runs on one core with a context of 4,096 tokens. docs/eval.md has its result.
name: A small model with 2 and with 5 tools
prompts:
  plain: You are a helpful assistant.
  firm: You look things up in company records. When a tool fits the request, call it. Never make up data.
tools: [2, 5]
maxRounds: 1
params: { temperature: 0, max_tokens: 60 }
