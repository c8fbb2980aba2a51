#include "import/commands/record.h"

#include "base/file.h"
#include "base/output.h"
#include "base/trace.h"
#include "import/commands/history.h"
#include "obj/object.h"

typedef struct {
    Arena *arena;
    History history;
    Map programs; // a program's file and date -> bool: whether it can be followed
} Recorder;

// LeakSanitizer fails in a program that is traced.
static bool can_follow(Recorder *recorder, const char *program)
{
    Arena scratch = {0};
    const char *key =
        text_format(&scratch, "%s %lld", program, (long long)file_stamp(program).modified);
    bool *known = map_get(&recorder->programs, key);
    if (!known) {
        known = NEW(recorder->arena, bool);
        map_put(recorder->arena, &recorder->programs, text_copy(recorder->arena, key), known);
        Objects objects = object_try_read(&scratch, program);
        *known =
            !objects.count ||
            !(vec_any(objects.items->needed, name, text_starts(name, "liblsan.")) ||
              vec_any(objects.items->symbols, symbol,
                      text_starts(symbol.name, "__asan_") || text_starts(symbol.name, "__lsan_")));
    }
    arena_free(&scratch);
    return *known;
}

// The program waits meanwhile, so its response files are still there to be read. What a compiler
// starts in turn is its own affair.
static bool note_start(void *context, const Execution *execution)
{
    Recorder *recorder = context;
    Arena *arena = recorder->arena;
    Arena scratch = {0};
    Actions actions = {0};
    actions_read(&scratch, execution->command, execution->folder, &actions);
    bool is_tool = actions.items->tool != NULL,
         is_wanted = is_tool && actions.items->kind != ACTION_NOTHING;
    arena_free(&scratch);
    if (!is_wanted)
        return !is_tool && can_follow(recorder, execution->program);

    Strings command = {0};
    EACH (word, execution->command)
        vec_push(arena, &command, text_copy(arena, word));
    actions = (Actions){0};
    actions_read(arena, command, text_copy(arena, execution->folder), &actions);
    EACH (action, actions) {
        DatabaseEntry entry = {.folder = action.folder, .output = action.output};
        entry.file = action.sources.count  ? action.sources.items->path
                     : action.inputs.count ? action.inputs.items[0]
                                           : action.folder;
        vec_push(arena, &entry.words, trace_find_program(arena, execution, action.tool));
        vec_append(arena, &entry.words, action.arguments);
        history_add(&recorder->history, entry, action, true);
    }
    return false;
}

static bool read_earlier(Recorder *recorder, const char *path, Diags *diags)
{
    Arena *arena = recorder->arena;
    if (file_is_folder(path))
        return diag_error(diags, IN_FILE(path), "this is a folder, and -o takes a file");
    if (file_is_special(path))
        return true;
    // After the build it would be too late to learn that the file cannot be written.
    if (!file_name_is_taken(path))
        return output_replace(path, "", 0, diags) && file_remove(path);
    const char *text = file_read_text(arena, path, NULL, diags);
    Database database = {0};
    if (!text || (*text && !database_parse(arena, path, text, &database, diags))) {
        diag_help(diags, "it is left as it is; delete it, or choose another name");
        return false;
    }
    EACH (entry, database) {
        Actions actions = {0};
        database_actions(arena, entry, &actions);
        vec_filter(&actions, action, action.output != NULL);
        history_add(&recorder->history, entry, actions.count ? vec_last(actions) : (Action){0},
                    false);
    }
    return true;
}

bool record_build(Arena *arena, Strings command, const char *path, int *status, Diags *diags)
{
    Recorder recorder = {arena, .history = {.arena = arena}};
    if (!read_earlier(&recorder, path, diags) ||
        !trace_run(command, note_start, &recorder, status, diags))
        return false;
    Database database = history_settle(&recorder.history, *status == 0);
    if (!database.count) {
        diag_warning(diags, IN_FILE(path), "the build compiled and linked nothing");
        diag_help(diags, "only commands that run are recorded, so clean the build first");
    }
    Buffer text = {.arena = arena};
    database_write(&text, database);
    return output_save(path, text.data, text.size, diags);
}
