#include "cli/help.h"

#include "cli/arguments.h"

enum { FLAG_COLUMN = 20 };

static void write_overview(Buffer *out)
{
    buffer_add(out, "cleave builds split shared libraries and checks every symbol between them.\n\n"
                    "Usage: cleave COMMAND [FLAG...]\n\nCommands:\n");
    Commands commands = arguments_commands(out->arena);
    EACH (command, commands)
        buffer_printf(out, "  %-9s %s\n", command->name, command->summary);
    buffer_add(out,
               "\n`cleave COMMAND --help` tells more; `cleave --version` gives the version.\n");
}

static void write_flag(Buffer *out, const Flag *flag)
{
    const char *value = flag->choices ? flag->choices : flag->value;
    const char *usage = value ? text_format(out->arena, "%s %s", flag->name, value) : flag->name;
    if (strlen(usage) > FLAG_COLUMN) {
        buffer_printf(out, "  %s\n", usage);
        usage = "";
    }
    buffer_printf(out, "  %-*s  %s\n", FLAG_COLUMN, usage, flag->help);
}

void help_write(Buffer *out, const Command *command)
{
    if (!command || !command->summary) {
        write_overview(out);
        return;
    }
    buffer_printf(out, "Usage: cleave %s [FLAG...]%s%s\n\n%s\n\nFlags:\n", command->name,
                  command->operands ? " " : "", command->operands ? command->operands : "",
                  command->description);
    Flags flags = arguments_flags(out->arena, command);
    EACH (flag, flags)
        write_flag(out, flag);
}
