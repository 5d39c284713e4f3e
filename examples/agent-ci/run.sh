#!/usr/bin/env bash
# The CI job: serve the mock, run the agent, check its calls. Usage: run.sh [AGENT COMMAND…]
caller=$PWD
source "$(dirname "$0")/lab.sh"
(($#)) || set -- bash "$PWD/agent.sh"

start serve scenario.yaml recording.yaml
(cd "$caller" && MCP_URL="$url/mcp" "$@")
"${lab[@]}" verify scenario.yaml "$url"
