#!/usr/bin/env bash
# Done once: records the real server while a client uses it. Usage: record.sh [FILE]
source "$(dirname "$0")/lab.sh"

start serve real-server.yaml
start record "$url/mcp" --out "${1:-recording.yaml}" --force

"${lab[@]}" call "$url/mcp" search_tickets query=parcel
"${lab[@]}" call "$url/mcp" get_order order=A-1042
"${lab[@]}" call "$url/mcp" get_customer customer=C-208
"${lab[@]}" call "$url/mcp" track_shipment order=A-1042
"${lab[@]}" call "$url/mcp" search_articles query="lost parcel"
