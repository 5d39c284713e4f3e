#!/bin/sh
# One whole MCP session with curl alone: initialize, initialized, tools/list, tools/call, DELETE.
# Usage: handshake.sh [URL [TOOL [ARGUMENTS_JSON]]]      LAB_TOKEN, if set, is sent as a bearer token.
set -eu

url=${1:-http://127.0.0.1:8000/mcp}
tool=${2:-find_municipalities}
if [ $# -ge 2 ]; then arguments=${3:-'{}'}; else arguments='{"query":"Yokohama"}'; fi
session=
revision=

fail() {
  printf 'FAILED: %s\n' "$2" >&2
  exit "$1"
}

case $url in http://* | https://*) ;; *) fail 2 "usage: $0 [URL [TOOL [ARGUMENTS_JSON]]]" ;; esac
case $tool in *[\"\\]*) fail 2 "a tool name holds no quote or backslash" ;; esac
command -v curl >/dev/null || fail 2 "curl is not installed"

work=$(mktemp -d)
trap 'if [ -n "$session" ]; then send -X DELETE 2>/dev/null || true; fi; rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

# Leaves the status in $status, and the headers and the body in $work.
send() {
  if [ -n "$session" ]; then set -- "$@" -H "Mcp-Session-Id: $session"; fi
  if [ -n "$revision" ]; then set -- "$@" -H "MCP-Protocol-Version: $revision"; fi
  if [ -n "${LAB_TOKEN:-}" ]; then set -- "$@" -H "Authorization: Bearer $LAB_TOKEN"; fi
  : >"$work/body"
  status=$(curl -sS -g --max-time 30 -D "$work/headers" -o "$work/body" -w '%{http_code}' \
    -H 'Accept: application/json, text/event-stream' "$@" "$url")
}

# A reply is plain JSON, or the data lines of an event stream.
post() {
  printf '\n> %s\n' "$1"
  send -H 'Content-Type: application/json' --data-binary "$2" ||
    fail 2 "$1 got no answer from $url. Is the server running?"
  reply=$(tr -d '\000-\010\013-\037' <"$work/body" | sed -E '/^(event|id|retry)?:/d; s/^data: ?//; /^$/d')
  printf 'HTTP %s\n%s' "$status" "${reply:+$reply
}"
  case $status in 2??) ;; *) fail 1 "$1 got HTTP $status" ;; esac
}

has() {
  printf '%s' "$reply" | tr -d ' \t\n' | grep -Eq "$1"
}

request() {
  post "$2" "{\"jsonrpc\":\"2.0\",\"id\":$1,\"method\":\"$2\",\"params\":$3}"
  if has '"error":\{"code":-' && ! has '"content":\['; then fail 1 "$2 got a JSON-RPC error"; fi
  has '"result":\{' || fail 1 "$2 got no result"
}

request 1 initialize \
  '{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"handshake.sh","version":"1"}}'
session=$(grep -i '^mcp-session-id:' "$work/headers" | cut -d: -f2- | tr -d ' \r')
revision=$(printf '%s' "$reply" | tr -d ' \t\n' | sed -n 's/.*"protocolVersion":"\([0-9-]*\)".*/\1/p')
[ -n "$revision" ] || fail 1 "initialize named no protocol revision"

post notifications/initialized '{"jsonrpc":"2.0","method":"notifications/initialized"}'

request 2 tools/list '{}'
has '"tools":\[' || fail 1 "tools/list gave no tools array"

request 3 tools/call "{\"name\":\"$tool\",\"arguments\":$arguments}"
if has '"isError":true'; then fail 1 "$tool reported an error"; fi

if [ -n "$session" ]; then
  printf '\n> DELETE\n'
  send -X DELETE || fail 2 "DELETE got no answer from $url"
  session=
  printf 'HTTP %s\n' "$status"
  # A server may refuse to end sessions.
  case $status in 2?? | 405) ;; *) fail 1 "DELETE got HTTP $status" ;; esac
fi

printf '\nOK: %s speaks MCP %s\n' "$url" "$revision"
