# Two models and two system prompts, with 5 and with 250 tools, on the built-in cases.
# These two are mock models, so it runs offline. For real ones, write {name: qwen3, url: "http://127.0.0.1:11434/v1"}.
models: [lab-model, "lab-model:invents-tool"]
prompts:
  plain: You are a helpful assistant.
  careful: Call the one tool that fits best. If none is needed, answer without one.
tools: [5, 250]
