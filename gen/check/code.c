#include "check/code.h"

#include "base/embedded.h"

#define CODE_INFO(code, name, level) {name, level},
const CodeInfo code_table[CODE_COUNT] = {CODES(CODE_INFO)};

Code code_find(const char *name)
{
    Code code = 0;
    while (code < CODE_COUNT && !text_equal(code_table[code].name, name))
        code++;
    return code;
}

Strings code_names(Arena *arena)
{
    Strings names = {0};
    for (Code code = 0; code < CODE_COUNT; code++)
        vec_push(arena, &names, code_table[code].name);
    return names;
}

const char *level_name(Level level)
{
    return level == LEVEL_ERROR ? "error" : level == LEVEL_WARNING ? "warning" : "note";
}

// The text up to `mark`, or else to the end of the last line. Moves past the blank line after it.
static const char *take_until(Arena *arena, const char **text, const char *mark)
{
    const char *start = *text, *end = strstr(start, mark);
    size_t length = end ? (size_t)(end - start) : strlen(start) - text_ends(start, "\n");
    *text = end ? end + strlen("\n\n") : "";
    return text_slice(arena, start, length);
}

CodeText code_text(Arena *arena, Code code)
{
    const char *heading = text_format(arena, "\n## %s\n\n", code_table[code].name);
    const char *rest =
        strstr(embedded_find("templates/findings.md")->text, heading) + strlen(heading);
    CodeText text = {.summary = take_until(arena, &rest, "\n\n")};
    text.cause = take_until(arena, &rest, "\n\n    ");
    text.example = take_until(arena, &rest, "\n\nRepair:\n");
    text.repair = text_after(take_until(arena, &rest, "\n\n## "), "Repair:\n");
    return text;
}

void code_describe(Buffer *out, Code code)
{
    CodeText text = code_text(out->arena, code);
    buffer_printf(out, "## %s (%s)\n\n%s\n\n%s\n\n%s\n\nRepair:\n%s\n", code_table[code].name,
                  level_name(code_table[code].level), text.summary, text.cause, text.example,
                  text.repair);
}
