#!/bin/bash
# run-tests.sh JOBS PROGRAM...: runs cmocka programs, Node's test files and folders of Python tests, JOBS at a time,
# each for at most TEST_SECONDS. Prints a line for each, every skipped test, and all the output of one that fails. The
# rest stays in build/logs.
set -u
jobs=$1
shift
[ $# -gt 0 ] || { echo "There are no tests to run." >&2; exit 1; }
if [ $# -gt 1 ]; then
    printf '%s\n' "$@" | xargs -P "$jobs" -n 1 bash "$0" 1
    exit
fi

name=$1${VOXELD_BIN:+ on $VOXELD_BIN}
log=build/logs/${name//[\/ ]/-}.log
limit=${TEST_SECONDS:-600}
if [[ $1 == *.mjs ]]; then
    # Every Node process would first load these certificates, though the tests reach no other host.
    unset NODE_EXTRA_CA_CERTS
    # A test is short, so only its hottest code repays optimising. The flag ends with Node 20.
    [[ $(node --version) > v21 ]] || patient=--interrupt-budget=1500000
    set -- node ${patient:-} --test-reporter=spec "$1"
elif [ -d "$1" ]; then
    set -- "$PYTHON" -B -m unittest discover -v -s "$1" -p '*_test.py'
fi
mkdir -p build/logs

# timeout ends the test's servers too, as it makes a process group; but Ctrl-C does not reach that group.
NO_COLOR=1 timeout --kill-after=10 "$limit" "$@" > "$log" 2>&1 &
trap 'kill $!' INT TERM
wait $!
code=$?

passed=$(sed -n 's/^ℹ pass //p; s/^Ran \([0-9]*\) test.*/\1/p; s/^\[  PASSED  \] \([0-9]*\).*/\1/p' "$log" | tail -n 1)
skips=$(grep -E '^ *﹣ |^\[  SKIPPED \] [a-z]| \.\.\. skipped ' "$log" | sort -u | sed 's/^ *﹣ /       SKIPPED /; s/^\[  SKIPPED \]/       SKIPPED/')
if [ $code = 124 ]; then
    fault="did not end within $limit s"
elif [ $code != 0 ]; then
    fault="ended with $code"
elif [ "${passed:-0}" = 0 ] && [ -z "$skips" ]; then
    fault="ran no test"
else
    echo "  PASS $name: $passed in $SECONDS s${skips:+$'\n'$skips}"
    exit 0
fi
printf '%s\n  FAIL %s %s\n' "$(cat "$log")" "$name" "$fault"
exit 1
