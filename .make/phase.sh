#!/bin/bash
# phase.sh NAME COMMAND...: runs the command, and adds its times to build/phases.txt. Processor time leaves out any
# process that its parent does not wait for, as most of Chromium's.
TIMEFORMAT='%R %U %S'
exec 3>&1 4>&2
times=$({ time "${@:2}" >&3 2>&4; } 2>&1)
code=$?
echo "${times//,/.}" | LC_ALL=C awk -v name="$1" -v code=$code '{
    printf "%-16s %4.0f s, %4.0f s of processor time%s\n", name, $1, $2 + $3, code ? ", FAILED" : "" }' |
    tee -a build/phases.txt
exit $code
