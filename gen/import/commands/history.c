// A build may make one object twice, and mean both:
//
//     cc -c a.c          ar rc libx.a a.o
//     cc -c -fPIC a.c    cc -shared -o libx.so a.o
//
// So a command takes the version of an object that was made last before it, or else the first. A
// version is kept while some command takes it, and the database keeps the order that shows which.
#include "import/commands/history.h"

#include "base/file.h"
#include "base/path.h"
#include "model/link_line.h"

#define VERSION_MARK "/.cleave-version/"

struct Event {
    DatabaseEntry entry;
    Action action;
    const char *command; // as one text
    const char *key;     // its output, or else its command
    Event *next;         // with the same key
    size_t round;        // commands of one round may be listed in any order
    bool is_new;
    bool extends;  // it adds to an archive that was there
    bool is_taken; // a command that is kept reads this version of the object
    bool is_dropped;
};

static bool makes_object(const Action *action)
{
    return action->kind == ACTION_COMPILE || action->kind == ACTION_COMBINE;
}

// The file's name, if the input is an archive.
static const char *archive_name(Arena *arena, const LinkArgument *input)
{
    if (input->kind == ARGUMENT_FILE)
        return path_base(input->value);
    return *input->value == ':' ? input->value + 1 : text_format(arena, "lib%s.a", input->value);
}

void history_add(History *history, DatabaseEntry entry, Action action, bool is_new)
{
    Arena *arena = history->arena;
    Event *event = NEW(arena, Event);
    *event = (Event){entry, action, .is_new = is_new};
    event->command =
        text_format(arena, "%s\n%s", entry.folder,
                    entry.script ? entry.script : strings_join(arena, entry.words, "\n"));
    event->key = action.output ? action.output : event->command;
    event->extends = action.kind == ACTION_ARCHIVE && (!is_new || file_exists(action.output));
    vec_push(arena, &history->events, event);
    if (!is_new)
        return;
    // An archive that is made afresh after some link took it still answers for its old members.
    event->extends |=
        action.kind == ACTION_ARCHIVE && map_get(&history->linked, path_base(action.output));
    if (action.kind != ACTION_LINK)
        return;
    LinkLine line = link_line_parse_flags(arena, action.arguments, action.folder);
    EACH_REF (input, line.arguments)
        if (link_argument_is_input(input))
            map_add(arena, &history->linked, archive_name(arena, input));
}

// Forgets the dropped events and chains the rest. Returns each key's first.
static Map chain(History *history)
{
    vec_filter(&history->events, event, !event->is_dropped);
    Map firsts = {0};
    for (size_t i = history->events.count; i--;) {
        Event *event = history->events.items[i];
        event->next = map_get(&firsts, event->key);
        map_put(history->arena, &firsts, event->key, event);
    }
    return firsts;
}

// Whether a later command for the same archive or linked file leaves nothing of this one's work.
static bool is_replaced(const Event *event)
{
    for (const Event *later = event->next; later; later = later->next) {
        if (!later->extends || event->action.kind != ACTION_ARCHIVE)
            return true;
        if (!(later->action.appends && later->is_new == event->is_new) &&
            !vec_any(event->action.inputs, member, !strings_contain(later->action.inputs, member)))
            return true;
    }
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
// the link of a target that the build no longer makes. `made` maps an object to its last Event.
static bool is_obsolete(const Event *event, const Map *made, bool build_succeeded)
{
    const Action *action = &event->action;
    if (!action->output || (file_exists(action->output) && !is_relink(action->output)))
        return false;
    if (is_relink(action->output) || !file_is_folder(action->folder) ||
        vec_any(action->sources, source, !file_exists(source.path)))
        return true;
    EACH (input, action->inputs) {
        const Event *maker = map_get(made, input);
        if (maker ? maker->is_new && !event->is_new && build_succeeded
                  : action_is_object(input) && !file_exists(input))
            return true;
    }
    return false;
}

static void drop_unwanted(History *history, bool build_succeeded)
{
    chain(history);
    Map made = {0};
    EACH (event, history->events)
        if (makes_object(&event->action) && !is_obsolete(event, &made, false))
            map_put(history->arena, &made, event->key, event);
    EACH (event, history->events)
        event->is_dropped = (!makes_object(&event->action) && is_replaced(event)) ||
                            is_obsolete(event, &made, build_succeeded);
}

static void drop_untaken_versions(History *history)
{
    Map current = chain(history);
    EACH (event, history->events) {
        EACH (input, event->action.inputs) {
            Event *maker = map_get(&current, input);
            if (maker)
                maker->is_taken = true;
        }
        map_put(history->arena, &current, event->key, event);
    }
    EACH (event, history->events)
        event->is_dropped = makes_object(&event->action) && event->next && !event->is_taken;
}

// Joins two commands for one object if they are the same, or if a later recording changed the
// command and linked nothing with the result: the earlier links will take that next.
static void merge_versions(History *history)
{
    Map firsts = chain(history);
    EACH (event, history->events) {
        bool is_first = map_get(&firsts, event->key) == event;
        for (Event *next; makes_object(&event->action) && (next = event->next);) {
            bool is_update = is_first && !event->is_new && next->is_new && !next->is_taken;
            if (event->is_dropped || !(is_update || text_equal(event->command, next->command)))
                break;
            event->entry = next->entry;
            event->next = next->next;
            next->is_dropped = true;
        }
    }
}

// For a file that several commands write: the latest rounds that have done so, and that read it.
typedef struct {
    size_t written, used;
} Rounds;

static size_t later_of(size_t a, size_t b)
{
    return a > b ? a : b;
}

static void number_rounds(History *history)
{
    Arena *arena = history->arena;
    chain(history);
    Map contested = {0};
    EACH (event, history->events)
        if (event->next)
            map_put(arena, &contested, event->key, NEW(arena, Rounds));
    EACH (event, history->events) {
        Rounds *output = map_get(&contested, event->key), *read;
        event->round = output ? later_of(output->written, output->used) + 1 : 0;
        EACH (input, event->action.inputs)
            if ((read = map_get(&contested, input)))
                event->round = later_of(event->round, read->written + 1);
        EACH (input, event->action.inputs)
            if ((read = map_get(&contested, input)))
                read->used = later_of(read->used, event->round);
        if (output)
            output->written = event->round;
    }
}

// Within a round by output, so that a parallel build gives the same file each time.
static int compare_events(const void *first, const void *second)
{
    const Event *a = *(const Event *const *)first, *b = *(const Event *const *)second;
    return a->round != b->round ? (a->round > b->round) - (a->round < b->round)
                                : strcmp(a->key, b->key);
}

Database history_settle(History *history, bool build_succeeded)
{
    drop_unwanted(history, build_succeeded);
    drop_untaken_versions(history);
    merge_versions(history);
    number_rounds(history);
    vec_sort(&history->events, compare_events);
    Database database = {0};
    EACH (event, history->events)
        vec_push(history->arena, &database, event->entry);
    return database;
}

// `names` maps an object to the name of the version that is current.
static void rename_inputs(Arena *arena, const Map *names, Action *action)
{
    if (!vec_any(action->inputs, input, map_get(names, input)))
        return;
    EACH_REF (input, action->inputs)
        if (map_get(names, *input))
            *input = map_get(names, *input);
    EACH_REF (word, action->arguments) {
        const char *name = map_get(names, path_join(arena, action->folder, *word));
        *word = name ? name : *word;
    }
}

// But for `ar q`, an archive holds only the version that it was given last.
static void drop_replaced_members(Arena *arena, Actions actions, const Map *names)
{
    Map held = {0};
    for (size_t i = actions.count; i--;) {
        Action *action = &actions.items[i];
        if (action->kind == ACTION_ARCHIVE && !action->appends)
            vec_filter(
                &action->inputs, member,
                !map_get(names, member) ||
                    map_add(arena, &held, text_format(arena, "%s\n%s", action->output, member)));
    }
}

void history_rename_overwritten(Arena *arena, Actions actions)
{
    Map is_made = {0}, names = {0};
    const char **renamed = NEW_ARRAY(arena, const char *, actions.count);
    for (size_t i = actions.count; i--;) {
        const char *output = actions.items[i].output;
        if (!makes_object(&actions.items[i]) || map_add(arena, &is_made, output))
            continue;
        renamed[i] = text_format(arena, "%s" VERSION_MARK "%zu.o", output, i);
        map_put(arena, &names, output, (void *)renamed[i]);
    }
    drop_replaced_members(arena, actions, &names);
    for (size_t i = 0; i < actions.count; i++) {
        Action *action = &actions.items[i];
        rename_inputs(arena, &names, action);
        if (makes_object(action))
            map_put(arena, &names, action->output, (void *)renamed[i]);
        action->output = renamed[i] ? renamed[i] : action->output;
    }
}

const char *history_original_name(Arena *arena, const char *object)
{
    const char *mark = strstr(object, VERSION_MARK);
    return mark ? text_slice(arena, object, (size_t)(mark - object)) : object;
}
