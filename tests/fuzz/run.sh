#!/bin/sh
# run.sh TARGET SECONDS: runs one built libFuzzer target, and prints how far it got or what it found.
set -eu
program=build/fuzz/$1_fuzz
seconds=$2
dictionary=tests/fuzz/$1.dict

mkdir -p "$program.corpus"
set -- -max_total_time="$seconds" -timeout=60 -artifact_prefix="$program-" "$program.corpus"
if [ -f "$dictionary" ]; then set -- -dict="$dictionary" "$@"; fi

if nice "$program" "$@" > "$program.log" 2>&1; then
    echo "$program: $(tail -n 1 "$program.log"), $(grep -o 'cov: [0-9]*' "$program.log" | tail -n 1)"
else
    tail -n 60 "$program.log"
    echo "$program failed. To see it again, run it with the input file named above."
    exit 1
fi
