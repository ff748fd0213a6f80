#!/usr/bin/env bash
# Trains the four methods on changing knapsacks through a trainer and two workers.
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

methods=(mse spo implicit explicit)
for method in "${methods[@]}"; do
  printf '\nsolvent train examples/knapsack.txtpb --recipe linear --method %s\n' "$method"
  build/bin/solvent train examples/knapsack.txtpb --recipe linear --method "$method" \
    --trainer "$address" >"$scratch/$method"
done

# row LABEL PATTERN FILE: that line of a job's summary ends with its regrets on changing tasks and
# on the base task.
row() { awk -v label="$1" "/$2/"' { printf "%-44s %10s %15s\n", label, $NF, $(NF-1) }' "$scratch/$3"; }
printf '\n%-44s %10s %15s\n' "Test regret" "base task" "changing tasks"
row "mse       fits the costs" "^  model" mse
row "spo       SPO+ on the base task" "^  model" spo
row "implicit  SPO+ on sampled tasks" "^  model" implicit
row "explicit  the same, and a GNN sees the task" "^  model" explicit
row "baseline  least squares" "^  least squares" mse
row "baseline  least squares on log costs" "^  log least squares" mse
