// Ninja is given a manifest of cleave's own, in a scratch folder:
//
//     builddir = SCRATCH
//     subninja build.ninja
//     build cleave-outputs: phony a.o b.o
//
// So it reads copies of its logs, which even a dry run may repair or delete. And it does not stop
// at regenerating build.ninja, which in some projects is always out of date.
#include "import/ninja.h"

#include "base/file.h"
#include "base/output.h"
#include "base/path.h"
#include "base/process.h"
#include "base/scratch_folder.h"

static void add_path(Buffer *out, const char *path)
{
    for (buffer_add_char(out, ' '); *path; buffer_add_char(out, *path++))
        if (strchr("$ :", *path))
            buffer_add_char(out, '$');
}

// Returns the manifest's path, or NULL.
static const char *prepare(const Ninja *ninja, Strings outputs, Diags *diags)
{
    Arena *arena = ninja->arena;
    const char *scratch = scratch_folder_make(arena, NULL, diags);
    if (!scratch)
        return NULL;
    Strings logs = STRINGS(".ninja_log", ".ninja_deps");
    EACH (name, logs) {
        size_t size;
        const char *log = file_read(arena, path_join(arena, ninja->folder, name), &size, NULL);
        if (log && !output_replace(path_join(arena, scratch, name), log, size, diags))
            return NULL;
    }
    Buffer text = {.arena = arena};
    buffer_printf(&text, "builddir =");
    add_path(&text, scratch);
    buffer_printf(&text, "\nsubninja");
    add_path(&text, ninja->manifest);
    buffer_printf(&text, "\nbuild cleave-outputs: phony");
    EACH (output, outputs)
        add_path(&text, output);
    buffer_add_char(&text, '\n');
    const char *manifest = path_join(arena, scratch, "cleave.ninja");
    return output_replace(manifest, text.data, text.size, diags) ? manifest : NULL;
}

// `changed` is what goes unseen without an answer.
static ProcessResult ask(const Ninja *ninja, Strings question, Strings outputs, const char *changed,
                         Diags *diags)
{
    Arena *arena = ninja->arena;
    const char *manifest = prepare(ninja, outputs, &(Diags){.arena = arena});
    Process process = {
        .folder = ninja->folder, .input = "", .output = STREAM_CAPTURE, .errors = STREAM_CAPTURE};
    vec_append(arena, &process.command, STRINGS(ninja->program, "-n", "-f", manifest));
    vec_append(arena, &process.command, question);
    ProcessResult result;
    if (!manifest || !process_run(arena, &process, &result, NULL))
        result = (ProcessResult){.status = 1, .output = "", .errors = ""};

    // Ninja starts over when it cannot read a log.
    if (result.status == 0 && !strstr(result.errors, "starting over"))
        return result;
    diag_warning(diags, IN_FILE(path_join(diags->arena, ninja->folder, ninja->manifest)),
                 "objects whose %s have changed are not seen as stale: `%s %s` gave no answer",
                 changed, ninja->program, strings_join(arena, question, " "));
    Strings lines = text_split(arena, result.errors, "\n");
    EACH (line, lines)
        if (text_starts(line, "ninja: "))
            diag_note(diags, "%s", line);
    diag_help(diags, "bring the build up to date before running cleave");
    return result;
}

// The answer has a line `OUTPUT: #deps ...` for each output, and an indented one for each input.
Map ninja_dependencies(const Ninja *ninja, Strings *outputs, Diags *diags)
{
    Arena *arena = ninja->arena;
    char *answer = (char *)ask(ninja, STRINGS("-t", "deps"), (Strings){0}, "headers", diags).output;
    Map dependencies = {0};
    Strings *inputs = NULL;
    // It may be a hundred megabytes long, so it is cut up where it lies.
    for (char *line = answer, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        const char *input = text_after(line, "    ");
        if (input && inputs) {
            vec_push(arena, inputs, input);
        } else if (strstr(line, ": #deps ")) {
            *strstr(line, ": #deps ") = '\0';
            map_put(arena, &dependencies, line, inputs = NEW(arena, Strings));
            if (outputs)
                vec_push(arena, outputs, line);
        }
    }
    return dependencies;
}

// For each file the answer has a line `FILE:`, and it ends with `  outputs:` and a list.
Map ninja_users(const Ninja *ninja, Strings files, Diags *diags)
{
    Arena *arena = ninja->arena;
    Strings question = {0}, tool = STRINGS("-t", "query"), *outputs = NULL;
    vec_append(arena, &question, tool);
    vec_append(arena, &question, files);
    Strings lines = text_split(arena, ask(ninja, question, files, "inputs", diags).output, "\n");
    Map users = {0};
    const char *file = "";
    EACH (line, lines) {
        const char *output = text_after(line, "    ");
        if (*line != ' ')
            file = text_slice(arena, line, strlen(line) - strlen(":"));
        if (text_equal(line, "  outputs:"))
            map_put(arena, &users, file, outputs = NEW(arena, Strings));
        else if (!output)
            outputs = NULL;
        else if (outputs)
            vec_push(arena, outputs, output);
    }
    return users;
}

Map ninja_changed_commands(const Ninja *ninja, Strings outputs, Diags *diags)
{
    Strings question = STRINGS("-d", "explain", "cleave-outputs");
    Strings lines =
        text_split(ninja->arena, ask(ninja, question, outputs, "flags", diags).errors, "\n");
    Map changed = {0};
    EACH (line, lines) {
        const char *output = text_after(line, "ninja explain: command line changed for ");
        if (output)
            map_add(ninja->arena, &changed, output);
    }
    return changed;
}

// Ninja puts a response file in place only where a command has just @FILE, and GN's toolchains
// write @"FILE". So this copies the manifest, and those that it includes, without those quotes.
static const char *copy_unquoted(const Ninja *ninja, const char *name, const char *scratch,
                                 Map *copies)
{
    Arena *arena = ninja->arena;
    const char *text = file_read(arena, path_join(arena, ninja->folder, name), NULL, NULL);
    if (!text || map_get(copies, name))
        return text ? map_get(copies, name) : NULL;
    char *path = text_format(arena, "%s/%zu.ninja", scratch, copies->count);
    map_put(arena, copies, name, path);
    Buffer out = {.arena = arena};
    Strings lines = text_lines(arena, text);
    EACH (line, lines) {
        const char *space = strchr(line, ' '), *copy = NULL;
        if (text_starts(line, "subninja ") || text_starts(line, "include "))
            copy = copy_unquoted(ninja, text_replace(arena, space + 1, "$ ", " "), scratch, copies);
        for (const char *open, *close;
             (open = strstr(line, "@\"")) && (close = strchr(open + 2, '"')); line = close + 1)
            buffer_printf(&out, "%.*s@%.*s", (int)(open - line), line, (int)(close - open - 2),
                          open + 2);
        buffer_add_bytes(&out, line, copy ? (size_t)(space - line) : strlen(line));
        if (copy)
            add_path(&out, copy);
        buffer_add_char(&out, '\n');
    }
    return output_replace(path, out.data, out.size, &(Diags){.arena = arena}) ? path : NULL;
}

static const char *list_commands(const Ninja *ninja, const char *manifest, Diags *diags)
{
    Process process = {.command = STRINGS(ninja->program, "-f", manifest, "-t", "compdb", "-x"),
                       .folder = ninja->folder,
                       .input = "",
                       .output = STREAM_CAPTURE,
                       .errors = STREAM_CAPTURE};
    ProcessResult result;
    if (!process_run(ninja->arena, &process, &result, diags))
        return NULL;
    if (result.status == 0)
        return result.output;
    diag_error(diags, IN_FILE(path_join(ninja->arena, ninja->folder, ninja->manifest)),
               "Ninja could not read this build");
    Strings lines = text_split(ninja->arena, result.errors, "\n");
    EACH (line, lines)
        diag_note(diags, "%s", line);
    return NULL;
}

const char *ninja_commands(const Ninja *ninja, Diags *diags)
{
    const char *commands = list_commands(ninja, ninja->manifest, diags);
    if (!commands || !strstr(commands, "@\\\""))
        return commands;
    const char *scratch = scratch_folder_make(ninja->arena, NULL, diags);
    const char *copy = scratch ? copy_unquoted(ninja, ninja->manifest, scratch, &(Map){0}) : NULL;
    return copy ? list_commands(ninja, copy, diags) : commands;
}
