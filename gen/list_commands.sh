#!/bin/sh
# Prints the C source that defines all_commands: list_commands.sh gen/cli/commands/NAME.c...
set -eu

echo '#include "cli/command.h"'
list=
for file; do
    name=command_$(basename "$file" .c)
    echo "extern const Command $name;"
    list="$list&$name, "
done
echo "const Command *const all_commands[] = {${list}NULL};"
