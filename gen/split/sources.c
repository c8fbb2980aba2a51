#include "split/sources.h"

#include "base/file.h"
#include "base/output.h"
#include "base/path.h"
#include "base/process.h"
#include "base/scratch_folder.h"
#include "base/shell.h"
#include "model/language.h"

typedef VEC(Strings) CompileCommands;

// The link's words, with NULL for each source, which goes to `sources`. `-x` is left out.
static Strings take_sources(Arena *arena, const LinkLine *line, Strings *sources)
{
    Strings words = {0};
    const char *language = "none";
    vec_push(arena, &words, line->program);
    EACH_REF (argument, line->arguments) {
        const char *word = argument->words.items[0];
        if (argument->kind == ARGUMENT_LANGUAGE) {
            language = argument->value;
        } else if (argument->kind == ARGUMENT_FILE && word == argument->value &&
                   (!text_equal(language, "none") || language_of(word, &(Language){0}))) {
            vec_push(arena, sources, word);
            vec_push(arena, &words, NULL);
        } else {
            vec_append(arena, &words, argument->words);
        }
    }
    return words;
}

// A driver gives each program that it runs `-o FILE`, as two words.
static const char *output_of(Strings command)
{
    for (size_t i = 1; i < command.count; i++)
        if (text_equal(command.items[i - 1], "-o"))
            return command.items[i];
    return NULL;
}

// Those that the driver would run, up to the link, with their temporary files in `folder`.
static CompileCommands ask_driver(Arena *arena, const MergedLink *link, const char *folder)
{
    Process process = {.environment = STRINGS(text_concat(arena, "TMPDIR=", folder)),
                       .input = "",
                       .output = STREAM_CAPTURE,
                       .errors = STREAM_JOIN};
    vec_push(arena, &process.command, link->line.program);
    EACH_REF (argument, link->line.arguments)
        if (!text_equal(argument->words.items[0], "-pipe"))
            vec_append(arena, &process.command, argument->words);
    vec_push(arena, &process.command, "-###");
    ProcessResult result;
    CompileCommands commands = {0};
    if (!process_run(arena, &process, &result, NULL) || result.status)
        return commands;
    Strings lines = text_split(arena, result.output, "\r\n");
    EACH (line, lines) {
        Strings words = {0};
        if (*line != ' ' || !shell_split(arena, line, &words) || words.count < 2)
            continue;
        vec_push(arena, &commands, words);
        if (text_equal(output_of(words), link->output))
            return commands;
    }
    return (CompileCommands){0};
}

static Status run_in_turn(Arena *arena, CompileCommands commands, Diags *diags)
{
    ProcessResult result = {0};
    for (size_t i = 0; i < commands.count && !result.status; i++)
        if (!process_run(arena, &(Process){.command = commands.items[i]}, &result, diags))
            return STATUS_TROUBLE;
    return result.status ? STATUS_FAILED : STATUS_OK;
}

Status sources_compile(Arena *arena, Arena *lifetime, MergedLink *link, Diags *diags)
{
    Strings sources = {0}, made = {0}, words = take_sources(arena, &link->line, &sources);
    if (!sources.count)
        return STATUS_OK;
    const char *folder = text_format(arena, "%s/.%s.cleave-objects",
                                     path_folder(arena, link->output), path_base(link->output));
    if (!scratch_folder_claim(lifetime, folder, diags))
        return STATUS_TROUBLE;
    CompileCommands commands = ask_driver(arena, link, folder);
    Strings linker = commands.count ? commands.items[--commands.count] : (Strings){0};
    EACH (command, commands)
        if (output_of(command) && strings_contain(linker, output_of(command)))
            vec_push(arena, &made, output_of(command));
    if (made.count != sources.count)
        return STATUS_OK;
    Status status = run_in_turn(arena, commands, diags);
    if (status != STATUS_OK)
        return status;

    // The driver's names for the objects are random, and a split must not depend on them.
    Map source_of = {0};
    EACH_REF (word, words) {
        if (*word)
            continue;
        size_t i = source_of.count;
        Bytes bytes;
        *word = text_format(arena, "%s/%zu-%s.o", folder, i, path_base(sources.items[i]));
        if (!file_map(arena, made.items[i], &bytes, diags) ||
            !output_replace(*word, bytes.data, bytes.size, diags))
            return STATUS_TROUBLE;
        const char *source = path_join(arena, link->folder, sources.items[i]);
        map_put(arena, &source_of, file_real_path(arena, *word),
                (void *)path_relative(arena, link->folder, source));
    }
    *link = merged_link_parse(arena, words, link->folder);
    link->source_of = source_of;
    return STATUS_OK;
}
