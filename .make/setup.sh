#!/bin/sh
# setup.sh PURPOSE...: installs the packages that packages.txt lists for these purposes, if any are missing.
# Where there is no apt, it lists them and lets the build try.
set -eu
list=$(dirname "$0")/packages.txt

missing=
while read -r purpose package program; do
    case " $* " in *" $purpose "*) ;; *) continue ;; esac
    if [ -n "$program" ] && command -v "$program" > /dev/null; then continue; fi
    if dpkg-query -W -f '${Status}' "$package" 2> /dev/null | grep -q 'ok installed'; then continue; fi
    missing="$missing $package"
done < "$list"
[ -n "$missing" ] || exit 0

if ! command -v apt-get > /dev/null; then
    echo "This is not Debian, so nothing is installed for you. The build needs your system's equivalents of:$missing"
    exit 0
fi

as_root=
if [ "$(id -u)" != 0 ]; then
    if ! command -v sudo > /dev/null; then
        echo "Packages are missing. As root, run: apt-get install$missing" >&2
        exit 1
    fi
    as_root=sudo
fi

echo "Installing missing packages with apt-get:$missing"
$as_root apt-get update -qq
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
