#include "plan/update.h"

#include <ctype.h>

#include "base/glob.h"
#include "base/size.h"
#include "plan/lua_syntax.h"
#include "plan/print.h"

typedef struct {
    Arena *arena;
    const LuaOutline *old;
    const PlanRequest *request;
    const Plan *plan;
    const PartPatterns *patterns;
    Map old_parts, new_parts, paths;
    bool *is_stale;  // by old part: its patterns no longer take just its members
    bool lacks_rest; // the part that took new files is gone
    TextEdits edits;
} Update;

static const char *spelling(const Update *update, TextSpan span)
{
    return text_slice(update->arena, update->old->text + span.start, span.end - span.start);
}

static const LuaField *find_field(const LuaPart *part, const char *key)
{
    EACH_REF (field, part->fields)
        if (text_equal(field->key, key))
            return field;
    return NULL;
}

static Strings comments_in(const Update *update, TextSpan span)
{
    Strings found = {0};
    EACH (comment, update->old->comments)
        if (comment.start >= span.start && comment.end <= span.end)
            vec_push(update->arena, &found, spelling(update, comment));
    return found;
}

// A file goes to the first part that matches it. So when it moves down the list, the parts that it
// passes may match it too.
static void find_stale_parts(Update *update)
{
    const LuaPart *first = update->old->parts.items, *end = first + update->old->parts.count;
    EACH_REF (part, update->plan->parts) {
        const LuaPart *to = map_get(&update->old_parts, part->name);
        EACH (index, part->members) {
            const char *home = update->request->members.items[index].home;
            const LuaPart *from = home ? map_get(&update->old_parts, home) : NULL;
            if (from == to)
                continue;
            if (to)
                update->is_stale[to - first] = true;
            for (const LuaPart *at = from; at && (at == from || at < (to ? to : end)); at++)
                update->is_stale[at - first] = true;
        }
    }
}

// Where what follows `at` on its line ends, if that is no more than a comment.
static size_t past_comment(const Update *update, size_t at)
{
    size_t next = at + strspn(update->old->text + at, " \t");
    EACH (comment, update->old->comments)
        if (comment.start == next)
            return comment.end;
    return at;
}

static void add_field(Update *update, const LuaPart *part, const char *field)
{
    size_t at = past_comment(update, part->body.start + 1);
    bool is_on_one_line = !strchr("\r\n", update->old->text[at]);
    edits_insert(&update->edits, at,
                 text_format(update->arena, "%s%s,", is_on_one_line ? " " : "\n    ", field));
}

// Removes the field if `text` is NULL. The comments within it move above it.
static void set_field(Update *update, const LuaPart *part, const char *key, const char *text)
{
    const LuaField *field = find_field(part, key);
    if (!field) {
        if (text)
            add_field(update, part, text);
        return;
    }
    Strings lines = comments_in(update, field->whole);
    vec_push(update->arena, &lines,
             text ? text_concat(update->arena, text, field->has_comma ? "," : "") : "");
    if (text || lines.count > 1)
        edits_replace(&update->edits, field->whole, strings_join(update->arena, lines, "\n    "));
    else
        edits_remove(&update->edits, field->whole);
}

static LuaFields items_of(const Update *update, const LuaPart *part, const char *key)
{
    const LuaField *field = find_field(part, key);
    return field ? lua_outline_items(update->arena, update->old, field) : (LuaFields){0};
}

// A pattern that matches no member is for some other configuration.
static Strings unused_patterns(const Update *update, const LuaPart *part, const char *key)
{
    Strings unused = {0};
    LuaFields items = items_of(update, part, key);
    EACH (item, items) {
        if (!item.string || map_get(&update->paths, item.string))
            continue;
        if (!glob_has_wildcard(item.string) ||
            !vec_any(update->request->members, member, glob_match(item.string, member.match_path)))
            vec_push(update->arena, &unused, spelling(update, item.value));
    }
    return unused;
}

static void update_patterns(Update *update, const LuaPart *old, PartPatterns patterns)
{
    Arena *arena = update->arena;
    set_field(update, old, "match",
              lua_match_field(arena, patterns, unused_patterns(update, old, "match")));
    Strings except = lua_quote_all(arena, patterns.except),
            unused = unused_patterns(update, old, "except");
    vec_append(arena, &except, unused);
    set_field(update, old, "except", except.count ? lua_list_field(arena, "except", except) : NULL);
}

static bool is_home(const Update *update, const char *name)
{
    return name && vec_any(update->request->homes, home, text_equal(home.name, name));
}

// What a part needs outside the library is the user's to say.
static void update_deps(Update *update, const LuaPart *old, const PlanPart *part)
{
    Arena *arena = update->arena;
    Strings needed = update->request->boundary == BOUNDARY_MARKED ? part->deps : (Strings){0};
    Strings deps = lua_quote_all(arena, needed);
    LuaFields items = items_of(update, old, "deps");
    size_t same = 0;
    bool has_extra = false;
    EACH (item, items) {
        if (item.string && strings_contain(needed, item.string))
            same++;
        else if (is_home(update, item.string))
            has_extra = true;
        else
            vec_push(arena, &deps, spelling(update, item.value));
    }
    if (has_extra || same != needed.count)
        set_field(update, old, "deps", deps.count ? lua_list_field(arena, "deps", deps) : NULL);
}

static bool is_size_comment(const char *comment)
{
    const char *number = text_after(comment, "-- ");
    return number && isdigit((unsigned char)*number) &&
           glob_match_any(STRINGS(" B", " ?iB"), number + strspn(number, "0123456789."));
}

static void update_size(Update *update, const LuaPart *old, const PlanPart *part)
{
    TextSpan comment = {old->body.start + 2, past_comment(update, old->body.start + 1)};
    if (comment.end > comment.start && is_size_comment(spelling(update, comment)))
        edits_replace(&update->edits, comment,
                      text_concat(update->arena, "-- ", size_format(update->arena, part->size)));
}

static bool has_users_text(const Update *update, const LuaPart *old)
{
    Strings comments = comments_in(update, old->body),
            keys = STRINGS("match", "except", "rest", "deps");
    LuaFields deps = items_of(update, old, "deps");
    return unused_patterns(update, old, "match").count ||
           vec_any(old->fields, field, !field.key || !strings_contain(keys, field.key)) ||
           vec_any(deps, dep, !is_home(update, dep.string)) ||
           vec_any(comments, comment,
                   !is_size_comment(comment) && !text_equal(comment, "-- takes new files"));
}

static void comment_out(Update *update, TextSpan span)
{
    Arena *arena = update->arena;
    const char *lines = text_replace(arena, spelling(update, span), "\n  ", "\n");
    bool ends_line = strchr("\r\n", update->old->text[span.end]);
    edits_replace(&update->edits, span,
                  text_format(arena, "-- %s%s", text_replace(arena, lines, "\n", "\n  -- "),
                              ends_line ? "" : "\n"));
}

// A part that is empty in this configuration is no home, and stays for the others.
static bool is_gone(const Update *update, const LuaPart *old)
{
    return is_home(update, old->name) && !map_get(&update->new_parts, old->name);
}

static void update_parts(Update *update, Strings *commented)
{
    const LuaPart *last_kept = NULL;
    EACH_REF (old, update->old->parts) {
        const PlanPart *part = map_get(&update->new_parts, old->name);
        if (part) {
            last_kept = part->is_lazy ? last_kept : old;
            update_size(update, old, part);
            if (update->is_stale[old - update->old->parts.items])
                update_patterns(update, old, update->patterns[part - update->plan->parts.items]);
            update_deps(update, old, part);
            if (part->is_lazy && !find_field(old, "lazy"))
                add_field(update, old, "lazy = true");
        } else if (is_gone(update, old)) {
            update->lacks_rest |= find_field(old, "rest") != NULL;
            if (has_users_text(update, old)) {
                comment_out(update, old->whole);
                vec_push(update->arena, commented, old->name);
            } else {
                edits_remove(&update->edits, old->whole);
            }
        }
    }
    if (update->lacks_rest && last_kept) {
        set_field(update, last_kept, "rest", "rest = true");
        update->lacks_rest = false;
    }
}

static void add_new_parts(Update *update)
{
    const LuaPart *last = &vec_last(update->old->parts);
    while (last > update->old->parts.items && is_gone(update, last))
        last--;
    bool needs_comma = !last->has_comma && !is_gone(update, last);
    size_t at = past_comment(update, last->whole.end);
    EACH_REF (part, update->plan->parts) {
        if (map_get(&update->old_parts, part->name))
            continue;
        if (needs_comma)
            edits_insert(&update->edits, last->whole.end, ",");
        needs_comma = false;
        PartPatterns patterns = update->patterns[part - update->plan->parts.items];
        bool takes_rest = update->lacks_rest && !part->is_lazy;
        const char *text = lua_part(update->arena, update->request, part, patterns, takes_rest);
        update->lacks_rest &= !takes_rest;
        edits_insert(&update->edits, at, text_concat(update->arena, "\n  ", text));
    }
}

Strings plan_update_lua(Buffer *out, const LuaOutline *old, const PlanRequest *request,
                        const Plan *plan)
{
    Arena *arena = out->arena;
    Update update = {arena,
                     old,
                     request,
                     plan,
                     patterns_choose(arena, request, plan),
                     .is_stale = NEW_ARRAY(arena, bool, old->parts.count),
                     .edits = {.arena = arena, .text = old->text}};
    EACH_REF (part, old->parts)
        map_put(arena, &update.old_parts, part->name, part);
    EACH_REF (part, plan->parts)
        map_put(arena, &update.new_parts, part->name, part);
    EACH_REF (member, request->members)
        map_add(arena, &update.paths, member->match_path);

    const char *heading =
        text_format(arena, LUA_HEADING "%s.", plan_headline(arena, request, plan));
    EACH (comment, old->comments)
        if (comment.start < old->parts.items[0].whole.start &&
            text_starts(old->text + comment.start, LUA_HEADING))
            edits_replace(&update.edits, comment, heading);
    Strings commented = {0};
    find_stale_parts(&update);
    update_parts(&update, &commented);
    add_new_parts(&update);
    edits_apply(&update.edits, out);
    return commented;
}
