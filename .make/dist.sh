#!/bin/sh
# dist.sh BINARY: packs it into build/voxeld-VERSION-linux-MACHINE.tar.gz, with every library but the C library.
# The libraries stay separate and unchanged, so that users can replace them, as the LGPL asks.
set -eu
name=voxeld-$("$1" --version | cut -d' ' -f2)-linux-$(uname -m)
root=build/dist/$name
libraries=$(sh "$(dirname "$0")/libraries.sh" "$1")

rm -rf "$root"
mkdir -p "$root/lib" "$root/licenses/viewer"
install -D -s "$1" "$root/bin/voxeld"
cp -R docs openapi.yaml "$root"
cp -RL /usr/share/common-licenses "$root/licenses"

cat > "$root/licenses/README" << END
The files in lib/ are unchanged builds from Debian. Each is under its own licence, which <package>.copyright states;
common-licenses/ has the texts that those refer to. Several are under the LGPL: you may replace them with your own
builds, and whoever passes this archive on must also offer their source, which "apt-get source SOURCE=VERSION" fetches.
viewer/ has the licences of the scripts that are built into bin/voxeld.

END
echo "$libraries" | while read -r path package; do
    cp -L "$path" "$root/lib"
    cp -L "/usr/share/doc/$package/copyright" "$root/licenses/$package.copyright"
    dpkg-query -W -f "${path##*/}: package $package, source \${source:Package}=\${source:Version}\n" \
        "$package:$(dpkg --print-architecture)" >> "$root/licenses/README"
done

for module in @babylonjs/core swagger-ui-dist; do
    find "web-viewer/node_modules/$module" -maxdepth 1 \( -iname 'license*' -o -iname 'notice*' -o -name 'swagger-ui-bundle.js.LICENSE.txt' \) -exec tail -vn+1 {} + \
        > "$root/licenses/viewer/$(echo "$module" | tr -d @ | tr / -)"
done

tar -C build/dist --owner=0 --group=0 --sort=name -czf "build/$name.tar.gz" "$name"
echo "  DIST build/$name.tar.gz"
