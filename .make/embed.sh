#!/bin/sh
# embed.sh SCRATCH FILE...: prints C that defines embedded_files (api/http/embedded.h). Each file goes in gzipped,
# under its base name.
set -eu
scratch=$1
shift
mkdir -p "$scratch"

echo '#include "api/http/embedded.h"'
index=0
for file; do
    gzip -9nc "$file" > "$scratch/$index.gz"
    printf '__asm__(".pushsection .rodata\\nembedded_%d: .incbin \\"%s\\"\\n.popsection");\n' $index "$scratch/$index.gz"
    printf 'extern const uint8_t embedded_%d[] __attribute__((visibility("hidden")));\n' $index
    index=$((index + 1))
done

echo 'const EmbeddedFile embedded_files[] = {'
index=0
for file; do
    printf '    {"%s", {embedded_%d, %d}, %d, 0x%s},\n' "${file##*/}" $index "$(wc -c < "$scratch/$index.gz")" \
        "$(wc -c < "$file")" "$(sha256sum < "$file" | cut -c1-16)"
    index=$((index + 1))
done
echo '    {0},'
echo '};'
