#!/bin/sh
# libraries.sh BINARY: prints "PATH PACKAGE" for each shared library that it loads, except those of the C library.
set -eu
command -v dpkg-query > /dev/null || { echo "Finding each library's package and licence needs Debian's dpkg." >&2; exit 1; }

for path in $(ldd "$1" | awk '$2 == "=>" { print $3 }'); do
    # dpkg knows a file under /lib or under /usr/lib, whichever its package named.
    package=$(dpkg-query -S "${path#/usr}" "/usr${path#/usr}" 2> /dev/null | sed -n '1s/:.*//p')
    [ -n "$package" ] || { echo "$1 needs $path, which belongs to no package." >&2; exit 1; }
    [ "$package" = libc6 ] || echo "$path $package"
done
