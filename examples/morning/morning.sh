#!/bin/sh
# One morning's work, in a folder that holds the model in live/, history.csv, tomorrow.csv and,
# once they are known, the latest finished rows in outcomes.csv. Running it twice does no harm.
# Its arguments go to `solvent predict`, such as `--history history.csv` for a model with lags.
set -eu

# With SOLVENT_TRAINER the work goes to that trainer, which may want a token.
solvent() {
  command solvent "$@" ${SOLVENT_TOKEN_FILE:+--token-file "$SOLVENT_TOKEN_FILE"}
}

# Record. This comes first, since lags need yesterday's outcomes.
if [ -f outcomes.csv ]; then
  if [ "$(head -n 1 outcomes.csv)" != "$(head -n 1 history.csv)" ]; then
    echo "outcomes.csv must have the header of history.csv" >&2
    exit 2
  fi
  awk 'NR == FNR { seen[$0]; print; next } !($0 in seen)' history.csv outcomes.csv >history.new
  mv history.new history.csv
fi

# Decide. The rest goes on if samples are refused, and the exit status says so at the end.
decided=0
solvent predict live --data tomorrow.csv --out "decisions/$(date +%F).csv" "$@" || decided=$?

# Evaluate, and train again if the model has gone stale.
solvent evaluate live --data history.csv --json >evaluation.json
if grep -q '"stale": true' evaluation.json; then
  solvent retrain live --data history.csv
fi
exit "$decided"
