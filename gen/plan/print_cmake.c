#include <ctype.h>

#include "base/path.h"
#include "plan/print.h"
#include "plan/update.h"

#define HEADING "# From `cleave plan`: "

// These open a path, and stand for CMake's variables until the rest has been escaped.
#define SOURCE_MARK "\1"
#define BUILD_MARK "\2"

// A quoted argument that stays one item of a list.
static const char *quote(Arena *arena, const char *text)
{
    text = text_escape(arena, text, "\\\"$;");
    text = text_replace(arena, text, SOURCE_MARK, "${CMAKE_SOURCE_DIR}/");
    return text_format(arena, "\"%s\"",
                       text_replace(arena, text, BUILD_MARK, "${CMAKE_BINARY_DIR}/"));
}

static const char *variable(Arena *arena, const char *owner, const char *suffix)
{
    const char *name = text_concat(arena, owner, suffix), *end = name;
    while (isalnum((unsigned char)*end) || (*end && strchr("_-.+", *end)))
        end++;
    return *end ? quote(arena, name) : name;
}

const char *plan_cmake_file(Arena *arena, const Model *model, const char *path)
{
    const char *built = path_below(model->build_dir, path);
    if (built && !path_below(model->build_dir, model->source_dir))
        return text_concat(arena, BUILD_MARK, built);
    return text_concat(arena, SOURCE_MARK, path_relative(arena, model->source_dir, path));
}

// A `set()` command of a plan that exists.
typedef struct {
    TextSpan span;
    Strings values;   // as written
    Strings comments; // among them
} Assignment;

typedef struct {
    const PlanRequest *request;
    Map assignments; // by variable, as written
    Strings old_parts;
    TextEdits edits;
} PlanScript;

static size_t argument_length(const char *text)
{
    if (*text != '"')
        return strcspn(text, " \t\r\n)");
    size_t length = 1;
    while (text[length] && text[length] != '"')
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] != '\0');
}

// Returns where the command ends.
static size_t read_assignment(PlanScript *script, size_t start)
{
    Arena *arena = script->edits.arena;
    const char *text = script->edits.text, *name = NULL;
    Assignment *assignment = NEW(arena, Assignment);
    size_t at = start + strlen("set(");
    while (at += strspn(text + at, " \t\r\n"), text[at] && text[at] != ')') {
        size_t length = text[at] == '#' ? strcspn(text + at, "\r\n") : argument_length(text + at);
        const char *word = text_slice(arena, text + at, length);
        if (name || *word == '#')
            vec_push(arena, *word == '#' ? &assignment->comments : &assignment->values, word);
        else
            name = word;
        at += length;
    }
    assignment->span = (TextSpan){start, at + (text[at] != '\0')};
    if (name && !map_get(&script->assignments, name))
        map_put(arena, &script->assignments, name, assignment);
    return at;
}

static const Assignment *find(const PlanScript *script, const char *owner, const char *suffix)
{
    return map_get(&script->assignments, variable(script->edits.arena, owner, suffix));
}

static const char *unquote(Arena *arena, const char *value)
{
    Buffer plain = {.arena = arena};
    for (const char *at = value; *at; at++)
        if (*at != '"')
            buffer_add_char(&plain, *at == '\\' && at[1] ? *++at : *at);
    return buffer_text(&plain);
}

static const char *owner_of_parts(const PlanRequest *request)
{
    return request->library ? request->library : "CLEAVE";
}

static PlanScript read_script(Arena *arena, const char *text, const PlanRequest *request)
{
    PlanScript script = {request, .edits = {.arena = arena, .text = text}};
    for (size_t at = 0; at += strspn(text + at, " \t\r\n"), text[at];
         at += strcspn(text + at, "\n"))
        if (text_starts(text + at, "set("))
            at = read_assignment(&script, at);
    const Assignment *parts = find(&script, owner_of_parts(request), "_PARTS");
    for (size_t i = 0; parts && i < parts->values.count; i++)
        vec_push(arena, &script.old_parts, unquote(arena, parts->values.items[i]));
    return script;
}

Strings plan_read_cmake(Arena *arena, const char *text, const PlanRequest *request,
                        const char **homes)
{
    PlanScript script = read_script(arena, text, request);
    Map part_of = {0};
    EACH (part, script.old_parts) {
        const Assignment *sources = find(&script, part, "_SOURCES");
        for (size_t i = 0; sources && i < sources->values.count; i++)
            map_put(arena, &part_of, unquote(arena, sources->values.items[i]), (void *)part);
    }
    EACH_REF (member, request->members)
        *homes++ = map_get(&part_of, unquote(arena, quote(arena, member->file)));
    return script.old_parts;
}

// `values` are as they are to be written. A new command goes at the end.
static void assign(PlanScript *script, const char *owner, const char *suffix, Strings values)
{
    Arena *arena = script->edits.arena;
    const Assignment *old = find(script, owner, suffix);
    bool is_long = text_equal(suffix, "_SOURCES");
    Buffer text = {.arena = arena};
    for (size_t i = 0; old && i < old->comments.count; i++)
        buffer_printf(&text, "%s\n", old->comments.items[i]);
    buffer_printf(&text, "%sset(%s", !old && is_long ? "\n" : "", variable(arena, owner, suffix));
    EACH (value, values)
        buffer_printf(&text, "%s%s", is_long ? "\n  " : " ", value);
    buffer_add(&text, old ? ")" : ")\n");
    size_t end = strlen(script->edits.text);
    edits_replace(&script->edits, old ? old->span : (TextSpan){end, end}, buffer_text(&text));
}

static void assign_part(PlanScript *script, const PlanPart *part)
{
    Arena *arena = script->edits.arena;
    Strings files = {0}, deps = {0};
    EACH (member, part->members)
        vec_push(arena, &files, quote(arena, script->request->members.items[member].file));
    strings_sort_unique(&files);
    assign(script, part->name, "_SOURCES", files);

    EACH (dep, part->deps)
        vec_push(arena, &deps, quote(arena, dep));
    const Assignment *old = find(script, part->name, "_DEPS");
    for (size_t i = 0; old && i < old->values.count; i++)
        if (!strings_contain(script->old_parts, unquote(arena, old->values.items[i])))
            vec_push(arena, &deps, old->values.items[i]);
    assign(script, part->name, "_DEPS", deps);
}

void plan_update_cmake(Buffer *out, const char *old, const PlanRequest *request, const Plan *plan)
{
    Arena *arena = out->arena;
    old = !old ? HEADING "\n" : text_ends(old, "\n") ? old : text_concat(arena, old, "\n");
    PlanScript script = read_script(arena, old, request);
    if (text_starts(old, HEADING))
        edits_replace(&script.edits, (TextSpan){strlen(HEADING), strcspn(old, "\r\n")},
                      text_concat(arena, plan_headline(arena, request, plan), "."));
    Strings names = {0};
    EACH_REF (part, plan->parts)
        vec_push(arena, &names, quote(arena, part->name));
    assign(&script, owner_of_parts(request), "_PARTS", names);
    EACH_REF (part, plan->parts)
        assign_part(&script, part);
    EACH (name, script.old_parts) {
        const Assignment *sources = find(&script, name, "_SOURCES");
        if (sources && !strings_contain(names, quote(arena, name)))
            edits_remove(&script.edits, sources->span);
    }
    edits_apply(&script.edits, out);
}
