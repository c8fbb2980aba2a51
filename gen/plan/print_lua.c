#include "base/size.h"
#include "plan/patterns.h"
#include "plan/print.h"

enum { LINE_WIDTH = 100 };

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

// On one line if it fits, and else an item a line, which keeps later diffs small.
static void print_list(Buffer *out, const char *field, Strings items)
{
    Strings quoted = {0};
    EACH (item, items)
        vec_push(out->arena, &quoted, quote(out->arena, item));
    const char *line = text_format(out->arena, "    %s = { %s },\n", field,
                                   strings_join(out->arena, quoted, ", "));
    if (strlen(line) <= LINE_WIDTH)
        buffer_add(out, line);
    else
        buffer_printf(out, "    %s = {\n      %s,\n    },\n", field,
                      strings_join(out->arena, quoted, ",\n      "));
}

static void print_literal_match(Buffer *out, Strings paths)
{
    buffer_add(out, "    match = function(path)\n      return ({\n");
    EACH (path, paths)
        buffer_printf(out, "        [%s] = true,\n", quote(out->arena, path));
    buffer_add(out, "      })[path] == true\n    end,\n");
}

void plan_print_lua(Buffer *out, const PlanRequest *request, const Plan *plan)
{
    Arena *arena = out->arena;
    const PartPatterns *patterns = patterns_choose(arena, request, plan);
    buffer_printf(out, "-- From `cleave plan`: %s.\n", plan_headline(arena, request, plan));
    if (request->homes.count)
        buffer_add(out, "-- If the old parts have other settings, such as flags, a budget or deps "
                        "outside\n-- the library, copy them here.\n");
    bool is_marked = request->boundary == BOUNDARY_MARKED;
    if (!is_marked)
        buffer_add(out,
                   "-- For `cleave split --plan`, or a library with boundary = \"automatic\".\n");
    buffer_add(out, "return {\n");
    EACH_REF (part, plan->parts) {
        buffer_printf(out, "  part %s { -- %s\n", quote(arena, part->name),
                      size_format(arena, part->size));
        if (patterns->is_literal)
            print_literal_match(out, patterns->match);
        else
            print_list(out, "match", patterns->match);
        if (patterns->except.count)
            print_list(out, "except", patterns->except);
        if (part == &vec_last(plan->parts))
            buffer_add(out, "    rest = true, -- takes new files\n");
        if (part->deps.count && is_marked)
            print_list(out, "deps", part->deps);
        if (is_marked && part->has_initializer && plan->parts.count > 1)
            buffer_add(out, "    keep = true, -- has static initialisers\n");
        buffer_add(out, "  },\n");
        patterns++;
    }
    buffer_add(out, "}\n");
}
