# Shared by the scripts in this folder. Set LAB=toolcall-lab to use an installed lab.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
read -ra lab <<<"${LAB:-deno run -A ../../main.ts}"

# Starts a lab command on a free port until the script ends, and sets $url.
start() {
  local ready
  exec 3< <(exec "${lab[@]}" "$@" --port 0 --json --quiet)
  started+=($!)
  trap 'kill "${started[@]}" 2>/dev/null || true' EXIT
  read -r ready <&3
  url=$(sed 's/.*"url":"\([^"]*\)".*/\1/' <<<"$ready")
}
