#include "cli/manual.h"

#include "check/code.h"
#include "cli/arguments.h"
#include "manifest/lua/script.h"

static void add_row(Arena *arena, Rows *rows, Strings cells)
{
    vec_push(arena, rows, (Strings){0});
    vec_append(arena, &vec_last(*rows), cells);
}

static void add_command(Arena *arena, Rows *rows, const char *kind, const Command *command)
{
    add_row(arena, rows,
            STRINGS(kind, command->name, command->operands, command->summary, command->description,
                    command->uses_build_folder ? "builds" : NULL));
    Flags flags = arguments_flags(arena, command);
    EACH (flag, flags)
        add_row(arena, rows, STRINGS("flag", flag->name, flag->value, flag->choices, flag->help));
}

Status manual_print(const Invocation *invocation, const char *form)
{
    Arena *arena = invocation->arena;
    Rows rows = {0};
    Commands commands = arguments_commands(arena);
    EACH (command, commands)
        add_command(arena, &rows, command == invocation->command ? "subject" : "command", command);
    add_command(arena, &rows, "plainest", &(Command){0});
    add_command(arena, &rows, "plainest_builder", &(Command){.uses_build_folder = true});
    const char *text = script_manual(arena, form, rows, code_names(arena), invocation->diags);
    return text && fputs(text, stdout) >= 0 ? STATUS_OK : STATUS_TROUBLE;
}
