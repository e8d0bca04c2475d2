#!/bin/bash
# cached.sh INPUT... [-o OUTPUT] -- COMMAND...: runs the command, unless it has once succeeded on the same input files
# and folders, under the same Node. Then it unpacks the folder OUTPUT as the command left it. The results are kept in
# the folder BUILD_CACHE; without one, the command always runs.
set -euo pipefail
inputs=() output=
while [ "$1" != -- ]; do
    if [ "$1" = -o ]; then output=$2 && shift; else inputs+=("$1"); fi
    shift
done
shift
[ -n "${BUILD_CACHE:-}" ] || exec "$@"

key=$({ echo "$(uname -m) $(node --version) $output $*" && find -L "$0" "${inputs[@]}" -type f -print0 | LC_ALL=C sort -z |
    xargs -0 sha256sum; } | sha256sum)
result=$BUILD_CACHE/${key%% *}.tar
if [ -e "$result" ]; then
    rm -rf "$output"
    tar -xmf "$result" && touch "$result" && exit
fi

# An older run's files must not pass for this one's.
rm -rf "$output"
"$@"
mkdir -p "$BUILD_CACHE"
tar -cf "$result.$$" -T /dev/null ${output:+"$output"}
mv "$result.$$" "$result"
find "$BUILD_CACHE" -maxdepth 1 -name '*.tar*' -mtime +14 -delete
