#!/bin/sh
# Runs the lab. `serve` picks up schema.json and fixtures.json from the working directory, which in the image is /config.
set -eu

if [ -e schema.json ]; then
  export MOCK_SCHEMA_PATH="${MOCK_SCHEMA_PATH:-$PWD/schema.json}"
fi
if [ -e fixtures.json ]; then
  export MOCK_FIXTURES_PATH="${MOCK_FIXTURES_PATH:-$PWD/fixtures.json}"
fi
# A schema alone would mean stdio, and a container without -i would exit at once.
export MOCK_TRANSPORT="${MOCK_TRANSPORT:-streamable-http}"

exec deno run --no-prompt --allow-env --allow-net --allow-read --allow-write --allow-sys --allow-run \
  --cached-only "$(dirname "$0")/../main.ts" "$@"
