#include "cli/arguments.h"

#include "cli/front_end.h"

const Flag flag_directory = {"-C", "DIR", NULL, "Change to DIR first"};
const Flag flag_build_folder = {"-B", "DIR", NULL, "The build folder (default: build)"};
const Flag flag_define = {"-D", "NAME=VALUE", NULL, "Set one of the manifest's options"};
const Flag flag_toolchain = {"--toolchain", "NAME|FILE.lua", NULL,
                             "gcc, clang, mingw, clang-cl, macos, aarch64-linux-gnu or a file"};
const Flag flag_buildtype = {"--buildtype", "TYPE", "debug|release|plain",
                             "Optimisation and debug information (default: debug)"};
const Flag flag_linker = {"--linker", "NAME", "bfd|gold|lld|mold", "The linker to use"};
const Flag flag_launcher = {"--launcher", "CMD", NULL, "Run compilers through CMD, such as ccache"};
const Flag flag_jobs = {"-j", "N", NULL, "Run N jobs at once"};
static const Flag flag_help = {"--help", NULL, NULL, "Show this help"};
static const Flag flag_version = {"--version", NULL, NULL, "Show cleave's version"};

static int compare_ranks(const void *a, const void *b)
{
    const Command *first = *(const Command *const *)a, *second = *(const Command *const *)b;
    return (first->rank > second->rank) - (first->rank < second->rank);
}

Commands arguments_commands(Arena *arena)
{
    Commands commands = {0};
    for (const Command *const *command = all_commands; *command; command++)
        if ((*command)->summary)
            vec_push(arena, &commands, *command);
    vec_sort(&commands, compare_ranks);
    return commands;
}

static void add_flags(Arena *arena, Flags *flags, const Flag *const *more)
{
    for (; more && *more; more++)
        vec_push(arena, flags, *more);
}

Flags arguments_flags(Arena *arena, const Command *command)
{
    Flags flags = {0};
    add_flags(arena, &flags, command->flags);
    if (command->takes_any_front_end)
        front_end_add_flags(arena, &flags);
    if (command->uses_build_folder)
        add_flags(arena, &flags, FLAGS(MANIFEST_FLAGS, &flag_jobs));
    add_flags(arena, &flags, FLAGS(&flag_directory, &flag_help, &flag_version));
    return flags;
}

static bool choose_command(Invocation *invocation, const char *name)
{
    for (const Command *const *command = all_commands; *command; command++)
        if (text_equal((*command)->name, name))
            invocation->command = *command;
    if (invocation->command)
        return true;
    if (name[0] == '-') {
        command_misused(invocation, "flags follow the command, as in `cleave build %s`", name);
        return false;
    }
    Strings names = {0};
    Commands commands = arguments_commands(invocation->arena);
    EACH (command, commands)
        vec_push(invocation->arena, &names, command->name);
    command_misused(invocation, "unknown command '%s'", name);
    diag_suggest(invocation->diags, name, names);
    return false;
}

// Finds the flag that `word` names, and the value attached to it, as in -j4 or --format=json.
static Argument recognise(Invocation *invocation, Flags flags, const char *word)
{
    Strings names = {0};
    EACH (flag, flags) {
        const char *rest = text_after(word, flag->name);
        bool is_short = flag->name[1] != '-';
        if (rest && !*rest)
            return (Argument){flag, NULL};
        if (rest && (is_short ? flag->value != NULL : *rest == '='))
            return (Argument){flag, rest + !is_short};
        vec_push(invocation->arena, &names, flag->name);
    }
    const char *name = text_until(invocation->arena, word, "=");
    command_misused(invocation, "`cleave %s` has no flag %s", invocation->command->name, name);
    if (name[1] == '-')
        diag_suggest(invocation->diags, name, names);
    return (Argument){0};
}

static bool accept(Invocation *invocation, Argument argument)
{
    const Flag *flag = argument.flag;
    if (!flag->value != !argument.value) {
        command_misused(invocation, "%s %s", flag->name,
                        flag->value ? "needs a value" : "takes no value");
        return false;
    }
    if (flag->choices) {
        Strings choices = text_split(invocation->arena, flag->choices, "|");
        if (!strings_contain(choices, argument.value)) {
            command_misused(invocation, "%s takes %s, not '%s'", flag->name, flag->choices,
                            argument.value);
            diag_suggest(invocation->diags, argument.value, choices);
            return false;
        }
    }
    argument.value = argument.value ? argument.value : "";
    vec_push(invocation->arena, &invocation->arguments, argument);
    return true;
}

// "OUT NAME DLL..." takes three or more, and "STAMP [IMAGE...]" one or more.
static bool fits_synopsis(Arena *arena, const char *synopsis, size_t count)
{
    size_t required = text_split(arena, synopsis, " ").count - text_ends(synopsis, "]");
    return count == required || (count > required && strstr(synopsis, "..."));
}

static Request parse_after_command(Invocation *invocation, Strings words)
{
    Flags flags = arguments_flags(invocation->arena, invocation->command);
    bool flags_ended = false;
    for (size_t i = 1; i < words.count; i++) {
        const char *word = words.items[i];
        if (flags_ended || word[0] != '-' || !word[1]) {
            vec_push(invocation->arena, &invocation->operands, word);
        } else if (text_equal(word, "--")) {
            flags_ended = true;
        } else if (text_equal(word, "-h") || text_equal(word, flag_help.name)) {
            return REQUEST_HELP;
        } else if (text_equal(word, flag_version.name)) {
            return REQUEST_VERSION;
        } else {
            Argument argument = recognise(invocation, flags, word);
            if (argument.flag && argument.flag->value && !argument.value && i + 1 < words.count)
                argument.value = words.items[++i];
            if (!argument.flag || !accept(invocation, argument))
                return REQUEST_INVALID;
        }
    }
    if (invocation->operands.count && !invocation->command->operands) {
        command_misused(invocation, "unexpected argument '%s'", invocation->operands.items[0]);
        return REQUEST_INVALID;
    }
    const char *synopsis = invocation->command->summary ? NULL : invocation->command->operands;
    if (synopsis && !fits_synopsis(invocation->arena, synopsis, invocation->operands.count)) {
        command_misused(invocation, "expected %s", synopsis);
        return REQUEST_INVALID;
    }
    return REQUEST_RUN;
}

Request arguments_parse(Invocation *invocation, Strings words)
{
    if (!words.count) {
        command_misused(invocation, "name a command, as in `cleave build`");
        return REQUEST_INVALID;
    }
    const char *first = words.items[0];
    if (text_equal(first, flag_version.name))
        return REQUEST_VERSION;
    if (strings_contain(STRINGS("help", "-h", flag_help.name), first))
        return words.count == 1 || choose_command(invocation, words.items[1]) ? REQUEST_HELP
                                                                              : REQUEST_INVALID;
    return choose_command(invocation, first) ? parse_after_command(invocation, words)
                                             : REQUEST_INVALID;
}
