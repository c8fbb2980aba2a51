// Bash completion: templates/completion.bash, with its two tables filled in.
#include "base/embedded.h"
#include "cli/manual.h"

// The words of the flag's help that name a built-in description.
static const char *toolchain_names(Arena *arena)
{
    Strings words = text_split(arena, flag_toolchain.help, ", "), names = {0};
    EACH (word, words)
        if (embedded_find(text_format(arena, "lua/toolchains/%s.lua", word)))
            vec_push(arena, &names, word);
    return strings_join(arena, names, " ");
}

// Words to offer, or one of the kinds that the script knows.
static const char *values_of(Arena *arena, const Flag *flag)
{
    if (flag->choices)
        return text_replace(arena, flag->choices, "|", " ");
    if (flag == &flag_toolchain)
        return toolchain_names(arena);
    if (text_ends(flag->value, "DIR"))
        return ":folder";
    return text_equal(flag->value, "CMD") ? ":program" : ":file";
}

// Among the operands, a word in lower case stands for itself.
static void add_words(Buffer *out, const Command *command)
{
    Strings operands = text_split(out->arena, command->operands ? command->operands : "", " |[].");
    EACH (word, operands)
        if (*word >= 'a' && *word <= 'z')
            buffer_printf(out, "%s ", word);
}

void manual_write_completion(Buffer *out)
{
    Arena *arena = out->arena;
    Buffer words = {.arena = arena}, values = {.arena = arena};
    Commands commands = arguments_commands(arena);
    EACH (command, commands) {
        buffer_printf(&words, "\n        [%s]='", command->name);
        add_words(&words, command);
        Flags flags = arguments_flags(arena, command);
        EACH (flag, flags) {
            buffer_printf(&words, "%s%c", flag->name, flag == vec_last(flags) ? '\'' : ' ');
            if (flag->value)
                buffer_printf(&values, "\n        ['%s %s']='%s'", command->name, flag->name,
                              values_of(arena, flag));
        }
    }
    buffer_add(out, embedded_fill(arena, "templates/completion.bash",
                                  STRINGS("WORDS", buffer_text(&words), //
                                          "VALUES", buffer_text(&values))));
}
