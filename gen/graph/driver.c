#include "graph/driver.h"

#include "base/glob.h"
#include "base/output.h"
#include "base/path.h"
#include "base/process.h"
#include "base/scratch_folder.h"
#include "base/shell.h"
#include "base/system.h"
#include "graph/cache.h"

// What describes the output differs from image to image. Leaving it out lets a thousand libraries
// share one answer.
DriverQuestion driver_question(Arena *arena, const LinkLine *line, const char *folder)
{
    DriverQuestion question = {.folder = folder};
    if (line->program)
        vec_push(arena, &question.command, line->program);
    EACH_REF (argument, line->arguments)
        if (argument->kind != ARGUMENT_DESCRIPTION && argument->kind != ARGUMENT_OUTPUT)
            vec_append(arena, &question.command, argument->words);
    const char *search_path = system_variable("LIBRARY_PATH");
    question.text =
        text_format(arena, "%s\n%s\n%s", question.folder, search_path ? search_path : "",
                    strings_join(arena, question.command, "\n"));
    return question;
}

bool driver_run(Arena *arena, DriverQuestion question, Strings more, const char **output)
{
    Process process = {.folder = question.folder,
                       .environment = STRINGS("LC_ALL=C"),
                       .input = "",
                       .output = STREAM_CAPTURE,
                       .errors = STREAM_JOIN};
    vec_append(arena, &process.command, question.command);
    vec_append(arena, &process.command, more);
    ProcessResult result;
    bool ran = process_run(arena, &process, &result, NULL);
    *output = ran ? result.output : "";
    return ran && result.status == 0;
}

// The same, for an answer that holds until the program is replaced.
static bool ask(Arena *arena, const Model *model, DriverQuestion question, Strings more,
                const char **output)
{
    const char *name = question.command.items[0];
    const char *program =
        strchr(name, '/') ? path_join(arena, question.folder, name) : process_find(arena, name);
    CacheKey key = {model->cache_dir,
                    text_concat(arena, strings_join(arena, more, " "), question.text),
                    program ? program : name};
    Codec codec;
    if (cache_recall(arena, key, &codec)) {
        codec_text(&codec, output);
        if (!codec.failed && *output)
            return true;
    }
    codec = cache_begin(arena, key);
    // Under -###, some releases of Clang succeed although an input is missing.
    if (!driver_run(arena, question, more, output) || strstr(*output, "error:"))
        return false;
    codec_text(&codec, output);
    cache_store(key, &codec);
    return true;
}

Strings driver_link_line(Arena *arena, const Model *model, DriverQuestion question,
                         const char **trouble)
{
    if (!question.command.count) {
        *trouble = "its link command is not known";
        return (Strings){0};
    }
    if (link_program_is_microsoft(question.command.items[0]))
        return question.command;
    // The driver needs some input, and prints each command that it would run after a space.
    const char *output, *link_line = NULL, *complaint = "it printed no link command";
    bool ran = ask(arena, model, question, STRINGS("-###", "-Wl,-O0"), &output);
    Strings lines = text_split(arena, output, "\r\n"), words = {0};
    EACH (line, lines) {
        if (line[0] == ' ')
            link_line = line;
        else if (strstr(line, "error:"))
            complaint = line;
    }
    if (ran && link_line && shell_split(arena, link_line, &words) && words.count)
        return words;
    *trouble = text_format(arena, "%s would not say what it links: %s", question.command.items[0],
                           complaint);
    return (Strings){0};
}

bool driver_links_as_needed(Arena *arena, const Model *model, Strings driver)
{
    const char *probe = "cleave-probe", *folder = model->build_dir, *trouble;
    Strings command = {0};
    vec_append(arena, &command, driver);
    vec_push(arena, &command, text_concat(arena, "-l", probe));
    LinkLine line = link_line_parse(arena, command, folder);
    command = driver_link_line(arena, model, driver_question(arena, &line, folder), &trouble);
    line = link_line_parse(arena, command, folder);
    EACH_REF (argument, line.arguments)
        if (text_equal(argument->value, probe))
            return argument->mode.need == NEED_IF_USED;
    return false;
}

LinkerKind driver_linker(Arena *arena, const Model *model, DriverQuestion question)
{
    const char *version;
    ask(arena, model, question, STRINGS("-Wl,--version"), &version);
    // mold says that it is "compatible with GNU ld".
    version = text_concat(arena, "\n", version);
    return strstr(version, "\nGNU ld ")     ? LINKER_BFD
           : strstr(version, "\nGNU gold ") ? LINKER_GOLD
           : strstr(version, "\nmold ")     ? LINKER_MOLD
                                            : LINKER_LOOKS_BACK;
}

bool driver_uses_lld(Arena *arena, const Model *model, DriverQuestion question)
{
    const char *version;
    return ask(arena, model, question, STRINGS("-Wl,--version"), &version) &&
           strstr(version, "LLD ");
}

bool driver_lld_pulls_for_commons(Arena *arena, const Model *model, const Node *node)
{
    for (size_t i = node->line.arguments.count; i--;) {
        const char *word = vec_last(node->line.arguments.items[i].words);
        if (text_ends(word, "-fortran-common"))
            return !text_ends(word, "-no-fortran-common");
    }
    const char *help = "";
    if (node->line.program)
        ask(arena, model, driver_question(arena, &node->line, node->image->link_folder),
            STRINGS("-Wl,--help"), &help);
    const char *entry = strstr(help, " --fortran-common ");
    return entry && strstr(text_until(arena, entry, "\n"), "(default)");
}

// One source is linked as a member and then as an object. Such a release takes both.
bool driver_mold_prefers_members(const Node *node)
{
    Arena scratch = {0};
    DriverQuestion question = {.folder = node->image->link_folder};
    vec_push(&scratch, &question.command, node->line.program);
    Strings choosing = STRINGS("-fuse-ld=*", "--ld-path=*", "-B*");
    EACH_REF (argument, node->line.arguments)
        if (glob_match_any(choosing, argument->words.items[0]))
            vec_append(&scratch, &question.command, argument->words);
    const char *folder = scratch_folder_make(&scratch, NULL, NULL), *output = "",
               *text = ".globl probe\n.data\nprobe: .byte 0\n", *seen = "definition of probe";
    const char *source = folder ? path_join(&scratch, folder, "probe.s") : NULL;
    if (source && output_replace(source, text, strlen(text), &(Diags){.arena = &scratch}))
        driver_run(&scratch, question,
                   STRINGS("-shared", "-nostdlib", "-Wl,--start-lib", source, "-Wl,--end-lib",
                           source, "-Wl,-u,probe,-y,probe,-z,muldefs", "-o",
                           path_join(&scratch, folder, "probe.so")),
                   &output);
    const char *first = strstr(output, seen);
    bool takes_both = first && strstr(first + 1, seen);
    arena_free(&scratch);
    return takes_both;
}

Strings driver_default_folders(Arena *arena, const Model *model, DriverQuestion question)
{
    Strings folders = {0};
    const char *output;
    if (!ask(arena, model, question, STRINGS("-print-prog-name=ld"), &output))
        return folders;
    question.command = STRINGS(text_until(arena, output, "\r\n"));
    ask(arena, model, question, STRINGS("--verbose"), &output);
    for (const char *at = output; (at = strstr(at, "SEARCH_DIR(\""));) {
        at += strlen("SEARCH_DIR(\"");
        vec_push(arena, &folders, text_until(arena, at, "\""));
    }
    return folders;
}
