#!/usr/bin/env bash
# Stands in for your agent, which gets the same thing: the URL in MCP_URL.
source "$(dirname "$0")/lab.sh"

# 2025-11-25 is the last revision that has sessions. Exit code 2 means that no answer came, so it tries once more.
call() {
  echo "> $*"
  local attempt=("${lab[@]}" call --revision 2025-11-25 --timeout 3 "$MCP_URL" "$@")
  "${attempt[@]}" || { [[ $? == 2 ]] && "${attempt[@]}"; }
}

call search_tickets query=parcel
call get_ticket id=4711
call get_order order=A-1042
call track_shipment order=A-1042
call refund_order order=A-1042 amount=59.9
call close_ticket id=4711
call get_ticket id=4711
