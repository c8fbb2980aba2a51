#!/bin/sh
# Prints the C source that defines embedded_files: embed.sh BUILD FILE...
# A file that was made in the folder BUILD is named by its path from there.
set -eu
build=$1
shift

echo '#include "base/embedded.h"'
index=0
for file; do
    echo "static const unsigned char file${index}[] = {"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
    index=$((index + 1))
done

echo 'const Embedded embedded_files[] = {'
index=0
for file; do
    echo "{\"${file#"$build"/}\", (const char *)file$index, sizeof file$index - 1},"
    index=$((index + 1))
done
echo '{0}};'
