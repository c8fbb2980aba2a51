#include "graph/driver.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/shell.h"
#include "graph/cache.h"

// Words that differ from image to image and name no input. Leaving them out lets a thousand
// libraries share one answer.
static bool is_about_output(const char *word)
{
    static const char *const flags[] = {
        "-Wl,-soname",      "-Wl,-rpath",        "-Wl,--version-script",  "-Wl,--exclude-libs",
        "-Wl,--out-implib", "-Wl,-install_name", "-Wl,--dependency-file",
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        const char *rest = text_after(word, flags[i]);
        if (rest && (*rest == ',' || *rest == '=') && !strchr(rest + 1, ','))
            return true;
    }
    return false;
}

// Opens `@FILE` and `-Wl,@FILE`, so that what they hold is part of the question.
static bool add_response_file(Arena *arena, DriverQuestion *question, const char *word)
{
    const char *linkers = text_after(word, "-Wl,@"),
               *file = linkers ? linkers : text_after(word, "@");
    const char *text =
        file ? file_read(arena, path_join(arena, question->folder, file), NULL, NULL) : NULL;
    Strings words = {0};
    if (!text || !shell_split(arena, text, &words))
        return false;
    EACH (held, words) {
        if (linkers)
            vec_push(arena, &question->command, "-Xlinker");
        vec_push(arena, &question->command, held);
    }
    return true;
}

DriverQuestion driver_question(Arena *arena, const Model *model, const Image *image)
{
    DriverQuestion question = {.folder =
                                   image->link_folder ? image->link_folder : model->build_dir};
    EACH (word, image->link_command)
        if (!is_about_output(word) && !add_response_file(arena, &question, word))
            vec_push(arena, &question.command, word);
    const char *search_path = getenv("LIBRARY_PATH");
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

Strings driver_default_folders(Arena *arena, const Model *model, DriverQuestion question)
{
    return recall_or_ask(arena, model, question, "folders\n", ask_default_folders, NULL);
}
