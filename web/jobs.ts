/** What people come to do. `--help` groups the commands by these, Home lists them, and each has a guide in docs/guides. */
export const JOBS = [
  {
    title: "Find out why a tool was not called",
    about: "Put run before your agent's command, or give why a trace or a browser's HAR file.",
    commands: ["run", "why", "tap", "trace"],
    examples: ["run -- python agent.py", "why capture.har --open"],
    guide: "why",
  },
  {
    title: "Connect a chat client",
    about: "Print the settings that point Open WebUI, LibreChat or a coding agent at the lab's mocks.",
    commands: ["serve", "config", "chat"],
    examples: ["config openwebui"],
    guide: "connect",
  },
  {
    title: "Test an agent in CI",
    about: "Record one real run, replay it with no key, and see what the agent does when things go wrong.",
    commands: ["record", "drill", "verify"],
    examples: [
      "record --both-wires --out run.yaml -- python agent.py",
      "run --mock run.yaml -- python agent.py",
      "drill -- python agent.py",
    ],
    guide: "agent-ci",
  },
  {
    title: "Check a server before a release",
    about: "Find what clients and providers would refuse, and what a new version breaks.",
    commands: ["doctor", "diff", "list", "call", "login", "logout"],
    examples: ["doctor http://127.0.0.1:3000/mcp", "diff recording.yaml http://127.0.0.1:3000/mcp --calls"],
    guide: "server",
  },
  {
    title: "Compare models or descriptions",
    about: "Run the same cases on each model, prompt or wording of your tools, and get error bars.",
    commands: ["eval", "search", "judge", "report"],
    examples: ["eval run --model http://127.0.0.1:11434/v1"],
    guide: "compare",
  },
] as const;
