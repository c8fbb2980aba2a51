// Wording that the formats share.
#include "report/report.h"

const char *report_kind_name(Kind kind)
{
    static const char *const names[] = {
        [KIND_SHARED] = "shared library",       [KIND_STATIC] = "static library",
        [KIND_INTERFACE] = "interface library", [KIND_MODULE] = "module",
        [KIND_EXECUTABLE] = "executable",
    };
    return names[kind];
}

const char *report_describe_edge(Arena *arena, const Boundary *edge)
{
    if (!edge->from->is_read || !edge->to->is_read)
        return "not read";
    Buffer text = {.arena = arena};
    size_t symbols = edge->crossings.count;
    if (edge->members)
        buffer_printf(&text, "%zu member%s pulled in", edge->members, text_plural(edge->members));
    else
        buffer_printf(&text, "%zu symbol%s", symbols, text_plural(symbols));
    if (edge->unexported)
        buffer_printf(&text, ", %zu not exported", edge->unexported);
    if (!edge->linked)
        buffer_add(&text, ", not linked");
    else if (edge->to->image->keep && !symbols)
        buffer_add(&text, ", kept");
    return buffer_text(&text);
}

const char *report_printable(Arena *arena, const char *text)
{
    Buffer shown = {.arena = arena};
    while (*text) {
        size_t length = text_utf8_length(text);
        bool is_c1_control = length == 2 && text[0] == '\xC2' && (unsigned char)text[1] < 0xA0;
        if (!length || (unsigned char)*text < ' ' || *text == '\x7F' || is_c1_control) {
            buffer_printf(&shown, "\\x%02x", (unsigned char)*text++);
        } else {
            buffer_add_bytes(&shown, text, length);
            text += length;
        }
    }
    return buffer_text(&shown);
}
