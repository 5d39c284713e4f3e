#!/bin/sh
# The suite starts a process for each scenario. This one hands the scenario to the test, which has the client loaded.
exec curl --silent --show-error --fail-with-body --noproxy '*' "$LAB_CLIENT_URL" \
  --data-urlencode "url=$1" \
  --data-urlencode "scenario=$MCP_CONFORMANCE_SCENARIO" \
  --data-urlencode "context=${MCP_CONFORMANCE_CONTEXT:-}"
