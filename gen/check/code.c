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

CodeText code_text(Arena *arena, Code code)
{
    const char *heading = text_format(arena, "\n## %s\n", code_table[code].name);
    const char *section = strstr(embedded_find("templates/findings.md")->text, heading);
    Strings paragraphs = text_split(arena, text_replace(arena, section, "\n\n", "\f"), "\f");
    const char *repair = text_after(paragraphs.items[4], "Repair:\n");
    return (CodeText){paragraphs.items[1], paragraphs.items[2], paragraphs.items[3],
                      text_slice(arena, repair, strlen(repair) - text_ends(repair, "\n"))};
}

void code_describe(Buffer *out, Code code)
{
    CodeText text = code_text(out->arena, code);
    buffer_printf(out, "## %s (%s)\n\n%s\n\n%s\n\n%s\n\nRepair:\n%s\n", code_table[code].name,
                  level_name(code_table[code].level), text.summary, text.cause, text.example,
                  text.repair);
}
