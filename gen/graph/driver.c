#include "graph/driver.h"

#include "base/path.h"
#include "base/process.h"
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

static bool run(Arena *arena, Strings command, Strings more, const char *folder,
                ProcessResult *result)
{
    Process process = {.folder = folder,
                       .environment = STRINGS("LC_ALL=C"),
                       .input = "",
                       .output = STREAM_CAPTURE,
                       .errors = STREAM_JOIN};
    vec_append(arena, &process.command, command);
    vec_append(arena, &process.command, more);
    return process_run(arena, &process, result, NULL) && result->status == 0;
}

static Strings ask_link_line(Arena *arena, DriverQuestion question, const char **trouble)
{
    // The driver needs some input, and prints each command that it would run after a space.
    ProcessResult result = {.output = ""};
    bool ran = run(arena, question.command, STRINGS("-###", "-Wl,-O0"), question.folder, &result);
    const char *link_line = NULL, *complaint = "it printed no link command";
    Strings lines = text_split(arena, result.output, "\r\n"), words = {0};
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

static Strings ask_default_folders(Arena *arena, DriverQuestion question, const char **trouble)
{
    (void)trouble;
    Strings folders = {0};
    ProcessResult result;
    if (!run(arena, question.command, STRINGS("-print-prog-name=ld"), question.folder, &result))
        return folders;
    const char *linker = text_slice(arena, result.output, strcspn(result.output, "\r\n"));
    if (!run(arena, STRINGS(linker), STRINGS("--verbose"), question.folder, &result))
        return folders;
    for (const char *at = result.output; (at = strstr(at, "SEARCH_DIR(\""));) {
        at += strlen("SEARCH_DIR(\"");
        vec_push(arena, &folders, text_slice(arena, at, strcspn(at, "\"")));
    }
    return folders;
}

static Strings ask_version(Arena *arena, DriverQuestion question, const char **trouble)
{
    (void)trouble;
    ProcessResult result;
    bool ran = run(arena, question.command, STRINGS("-Wl,--version"), question.folder, &result);
    return text_split(arena, ran ? result.output : "", "\r\n");
}

typedef Strings Ask(Arena *arena, DriverQuestion question, const char **trouble);

static Strings recall_or_ask(Arena *arena, const Model *model, DriverQuestion question,
                             const char *topic, Ask *ask, const char **trouble)
{
    const char *name = question.command.items[0];
    const char *program =
        strchr(name, '/') ? path_join(arena, question.folder, name) : process_find(arena, name);
    CacheKey key = {model->cache_dir, text_concat(arena, topic, question.text),
                    program ? program : name};
    Strings answer = {0};
    Codec codec;
    if (cache_recall(arena, key, &codec)) {
        codec_strings(&codec, &answer);
        if (!codec.failed)
            return answer;
    }
    codec = cache_begin(arena, key);
    answer = ask(arena, question, trouble);
    codec_strings(&codec, &answer);
    if (answer.count)
        cache_store(key, &codec);
    return answer;
}

Strings driver_link_line(Arena *arena, const Model *model, DriverQuestion question,
                         const char **trouble)
{
    if (!question.command.count) {
        *trouble = "its link command is not known";
        return (Strings){0};
    }
    // MSVC's linkers are run directly.
    const char *program = path_base(question.command.items[0]);
    if (text_starts(program, "lld-link") || text_equal(program, "link.exe"))
        return question.command;
    return recall_or_ask(arena, model, question, "link line\n", ask_link_line, trouble);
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
    Strings lines = recall_or_ask(arena, model, question, "version\n", ask_version, NULL);
    EACH (line, lines)
        if (text_starts(line, "GNU ld ") || text_starts(line, "GNU gold "))
            return text_starts(line, "GNU ld ") ? LINKER_BFD : LINKER_GOLD;
    return LINKER_LOOKS_BACK;
}

Strings driver_default_folders(Arena *arena, const Model *model, DriverQuestion question)
{
    return recall_or_ask(arena, model, question, "folders\n", ask_default_folders, NULL);
}
