#!/usr/bin/env bash
# Trains the depot example through a trainer and two workers.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

scratch=$(mktemp -d)
servers=()
trap 'kill "${servers[@]}" 2>/dev/null; wait; rm -rf "$scratch"' EXIT

# start NAME COMMAND...: sets `address` to where the server listens.
start() {
  local name=$1
  shift
  mkfifo "$scratch/$name"
  "$@" --listen 127.0.0.1:0 >"$scratch/$name" 2>"$scratch/$name.log" &
  servers+=($!)
  read -r _ _ _ address <"$scratch/$name" || { cat "$scratch/$name.log" >&2 && exit 1; }
  echo "$name on $address"
}

start worker-1 build/bin/solvent-worker --threads 1
workers=$address
start worker-2 build/bin/solvent-worker --threads 1
start trainer build/bin/solvent-trainer --state "$scratch/state" --workers "$workers,$address"

printf '\nsolvent train examples/depot.txtpb\n'
build/bin/solvent train examples/depot.txtpb --trainer "$address"
