#!/usr/bin/env bash
# Makes the recording again, with a lab in place of the real model and server. Usage: record.sh [FILE]
set -euo pipefail
cd "$(dirname "$0")"
read -ra lab <<<"${LAB:-deno run -A ../../main.ts}"

exec 3< <(exec "${lab[@]}" serve real-server.yaml --port 0 --json --quiet)
trap "kill $!" EXIT
read -r ready <&3
url=$(sed 's/.*"url":"\([^"]*\)".*/\1/' <<<"$ready")

HELPDESK_URL=$url/mcp OPENAI_BASE_URL=$url/v1 \
  "${lab[@]}" record --both-wires --force --out "${1:-recording.yaml}" -- deno run --allow-env --allow-net agent.mjs
