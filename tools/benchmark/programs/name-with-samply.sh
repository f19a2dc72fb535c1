#!/bin/bash
# Usage: name-with-samply.sh SAMPLY PERF_DATA FOLDER
# Imports a recording, serves it on loopback, and sends FOLDER/request.json to that server.
set -euo pipefail
"$1" import -s -o "$3/profile.json" "$2" 2>/dev/null
exec {output}< <(exec "$1" load -n "$3/profile.json" 2>&1)
server=$!
trap 'kill "$server"; wait "$server" || true' EXIT
until [[ ${line:-} == *symbolServer=* ]]; do read -r -u "$output" line; done
address=${line##*symbolServer=}
curl -sSf --noproxy '*' -H Expect: --data-binary "@$3/request.json" "$(printf '%b' "${address//%/\\x}")/symbolicate/v5"
