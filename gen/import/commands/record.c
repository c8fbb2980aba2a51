#include "import/commands/record.h"

#include "base/file.h"
#include "base/output.h"
#include "base/path.h"
#include "base/trace.h"
#include "import/commands/database.h"
#include "obj/object.h"

typedef struct {
    DatabaseEntry entry;
    Action action;
    const char *key; // its output, or else its command
    size_t position;
    bool is_new;
    bool extends; // it adds to an archive that was there
} RecordedCommand;

typedef VEC(RecordedCommand) RecordedCommands;

typedef struct {
    Arena *arena;
    RecordedCommands records;
    Map programs; // a program's file and date -> bool: whether it can be followed
} Recorder;

static void add_record(Recorder *recorder, DatabaseEntry entry, Action action, bool is_new)
{
    Arena *arena = recorder->arena;
    const char *command = entry.script ? entry.script : strings_join(arena, entry.words, "\n");
    bool extends = action.kind == ACTION_ARCHIVE && (!is_new || file_exists(action.output));
    vec_push(arena, &recorder->records,
             (RecordedCommand){entry, action, action.output ? action.output : command,
                               recorder->records.count, is_new, extends});
}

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
        Objects objects = {0};
        object_read_with(&scratch, program, (ReadOptions){.symbols_only = true}, &objects,
                         &(Diags){.arena = &scratch});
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
        add_record(recorder, entry, action, true);
    }
    return false;
}

static int compare_records(const void *first, const void *second)
{
    const RecordedCommand *a = first, *b = second;
    int order = strcmp(a->key, b->key);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

// Whether a later command for the same file leaves nothing of this one's work.
static bool is_replaced(const RecordedCommand *record, const RecordedCommand *end)
{
    for (const RecordedCommand *later = record + 1;
         later < end && text_equal(later->key, record->key); later++)
        if (!later->extends || record->action.kind != ACTION_ARCHIVE ||
            !vec_any(record->action.inputs, member, !strings_contain(later->action.inputs, member)))
            return true;
    return false;
}

// libtool links a second time for installing, or for a program's first run, under a passing name.
static bool is_relink(const char *output)
{
    const char *name = path_base(output);
    return strstr(output, "/.libs/") && (text_starts(name + strspn(name, "0123456789-"), "lt-") ||
                                         (strstr(name, ".so") && text_ends(name, "T")));
}

// Whether the command is no part of the build: a probe of `configure`, whose files are all gone, or
// the link of a target that the build no longer makes. `made` maps an object to its
// RecordedCommand.
static bool is_obsolete(const RecordedCommand *record, const Map *made, bool build_succeeded)
{
    const Action *action = &record->action;
    if (!action->output || (file_exists(action->output) && !is_relink(action->output)))
        return false;
    if (is_relink(action->output) || !file_is_folder(action->folder) ||
        vec_any(action->sources, source, !file_exists(source.path)))
        return true;
    EACH (input, action->inputs) {
        const RecordedCommand *maker = map_get(made, input);
        if (maker ? maker->is_new && !record->is_new && build_succeeded
                  : action_is_object(input) && !file_exists(input))
            return true;
    }
    return false;
}

// Sorted by output, so that a parallel build gives the same file each time.
static Database settle(Arena *arena, RecordedCommands records, bool build_succeeded)
{
    vec_sort(&records, compare_records);
    Map made = {0};
    EACH_REF (record, records)
        if (record->action.kind == ACTION_COMPILE && !is_obsolete(record, &made, false))
            map_put(arena, &made, record->key, record);
    Database database = {0};
    EACH_REF (record, records)
        if (!is_replaced(record, records.items + records.count) &&
            !is_obsolete(record, &made, build_succeeded))
            vec_push(arena, &database, record->entry);
    return database;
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
        add_record(recorder, entry, actions.count ? vec_last(actions) : (Action){0}, false);
    }
    return true;
}

bool record_build(Arena *arena, Strings command, const char *path, int *status, Diags *diags)
{
    Recorder recorder = {.arena = arena};
    if (!read_earlier(&recorder, path, diags) ||
        !trace_run(command, note_start, &recorder, status, diags))
        return false;
    Database database = settle(arena, recorder.records, *status == 0);
    if (!database.count) {
        diag_warning(diags, IN_FILE(path), "the build compiled and linked nothing");
        diag_help(diags, "only commands that run are recorded, so clean the build first");
    }
    Buffer text = {.arena = arena};
    database_write(&text, database);
    return output_save(path, text.data, text.size, diags);
}
