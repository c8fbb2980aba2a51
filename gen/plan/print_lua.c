#include "base/size.h"
#include "plan/lua_syntax.h"
#include "plan/print.h"

enum { FIELD_WIDTH = 94 };

static const char *quote(Arena *arena, const char *text)
{
    Buffer out = {.arena = arena};
    buffer_add_char(&out, '"');
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at == '"' || *at == '\\')
            buffer_printf(&out, "\\%c", *at);
        else if (*at < ' ' || *at == 0x7f)
            buffer_printf(&out, "\\%03d", *at);
        else
            buffer_add_char(&out, (char)*at);
    }
    buffer_add_char(&out, '"');
    return buffer_text(&out);
}

Strings lua_quote_all(Arena *arena, Strings texts)
{
    Strings quoted = {0};
    EACH (text, texts)
        vec_push(arena, &quoted, quote(arena, text));
    return quoted;
}

// On one line if it fits, and else an item a line, which keeps later diffs small.
const char *lua_list_field(Arena *arena, const char *key, Strings items)
{
    const char *line = text_format(arena, "%s = { %s }", key, strings_join(arena, items, ", "));
    if (strlen(line) <= FIELD_WIDTH)
        return line;
    return text_format(arena, "%s = {\n      %s,\n    }", key,
                       strings_join(arena, items, ",\n      "));
}

const char *lua_match_field(Arena *arena, PartPatterns patterns, Strings more)
{
    Strings items = lua_quote_all(arena, patterns.match);
    if (patterns.is_literal)
        return text_format(arena,
                           "match = function(path)\n      return ({\n        [%s] = true,\n"
                           "      })[path] == true\n    end",
                           strings_join(arena, items, "] = true,\n        ["));
    vec_append(arena, &items, more);
    return lua_list_field(arena, "match", items);
}

static void print_list(Buffer *out, const char *key, Strings texts)
{
    if (texts.count)
        buffer_printf(out, "    %s,\n",
                      lua_list_field(out->arena, key, lua_quote_all(out->arena, texts)));
}

const char *lua_part(Arena *arena, const PlanRequest *request, const PlanPart *part,
                     PartPatterns patterns, bool takes_rest)
{
    Buffer out = {.arena = arena};
    buffer_printf(&out, "part %s { -- %s\n    %s,\n", quote(arena, part->name),
                  size_format(arena, part->size), lua_match_field(arena, patterns, (Strings){0}));
    print_list(&out, "except", patterns.except);
    if (part->is_lazy)
        buffer_add(&out, "    lazy = true,\n");
    if (takes_rest)
        buffer_add(&out, "    rest = true, -- takes new files\n");
    if (request->boundary == BOUNDARY_MARKED)
        print_list(&out, "deps", part->deps);
    buffer_add(&out, "  },");
    return buffer_text(&out);
}

void plan_print_lua(Buffer *out, const PlanRequest *request, const Plan *plan)
{
    Arena *arena = out->arena;
    const PartPatterns *patterns = patterns_choose(arena, request, plan);
    buffer_printf(out, LUA_HEADING "%s.\n", plan_headline(arena, request, plan));
    if (request->homes.count)
        buffer_add(out, "-- If the old parts have other settings, copy them here. `cleave plan -o` "
                        "keeps those\n-- of the file that it writes.\n");
    if (request->boundary == BOUNDARY_AUTOMATIC)
        buffer_add(out,
                   "-- For `cleave split --plan`, or a library with boundary = \"automatic\".\n");
    buffer_add(out, "return {\n");
    // In a lazy part, a new file's initialisers would be put off unasked.
    const PlanPart *rest = NULL;
    EACH_REF (part, plan->parts)
        rest = part->is_lazy ? rest : part;
    EACH_REF (part, plan->parts)
        buffer_printf(out, "  %s\n", lua_part(arena, request, part, *patterns++, part == rest));
    buffer_add(out, "}\n");
}
