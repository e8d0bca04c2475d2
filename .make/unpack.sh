#!/bin/sh
# unpack.sh PACKAGE...: unpacks Debian packages into build/peers. Installing them would start their servers, open to
# the network, now and at every boot.
set -eu
if ! command -v apt-get > /dev/null; then
    echo "This is not Debian, so the tests and benchmarks look for your own copies of: $*"
    exit 0
fi

mkdir -p build/peers
cd build/peers
for package in "$@"; do
    [ ! -e "$package.unpacked" ] || continue
    echo "  PEER $package"
    apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$package" || {
        echo "Could not fetch $package. Run apt-get update as root, and try again." >&2
        exit 1
    }
    dpkg-deb -x "$package"_*.deb .
    rm "$package"_*.deb
    touch "$package.unpacked"
done
