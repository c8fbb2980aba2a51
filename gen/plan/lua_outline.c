#include "plan/lua_outline.h"

#include <ctype.h>

#include "manifest/lua/token.h"

static void read_tokens(Arena *arena, LuaOutline *outline)
{
    const char *text = outline->text;
    for (size_t at = 0, length; text[at]; at += length) {
        length = lua_token_length(text + at);
        if (text_starts(text + at, "--"))
            vec_push(arena, &outline->comments, (TextSpan){at, at + length});
        else if (!isspace((unsigned char)text[at]))
            vec_push(arena, &outline->tokens, (TextSpan){at, at + length});
    }
}

// Past the last token there are empty ones.
static TextSpan token(const LuaOutline *outline, size_t index)
{
    if (index < outline->tokens.count)
        return outline->tokens.items[index];
    size_t end = outline->tokens.count ? vec_last(outline->tokens).end : 0;
    return (TextSpan){end, end};
}

static bool is(const LuaOutline *outline, size_t index, const char *spelling)
{
    TextSpan span = token(outline, index);
    return span.end - span.start == strlen(spelling) &&
           text_starts(outline->text + span.start, spelling);
}

static bool is_any(const LuaOutline *outline, size_t index, Strings spellings)
{
    return vec_any(spellings, spelling, is(outline, index, spelling));
}

static bool is_comma(const LuaOutline *outline, size_t index)
{
    return is_any(outline, index, STRINGS(",", ";"));
}

static const char *string_at(Arena *arena, const LuaOutline *outline, size_t index)
{
    TextSpan span = token(outline, index);
    const char *text = outline->text + span.start;
    size_t length = span.end - span.start;
    bool is_plain = length >= 2 && (*text == '"' || *text == '\'') && !memchr(text, '\\', length);
    return is_plain ? text_slice(arena, text + 1, length - 2) : NULL;
}

// The first token past the value that starts at `index`: a comma, or the table's closing brace.
static size_t skip_value(const LuaOutline *outline, size_t index)
{
    for (size_t depth = 0; index < outline->tokens.count; index++) {
        if (is_any(outline, index, STRINGS("{", "(", "[", "function", "if", "do", "repeat")))
            depth++;
        else if (is_any(outline, index, STRINGS("}", ")", "]", "end", "until"))
                     ? !depth--
                     : !depth && is_comma(outline, index))
            break;
    }
    return index;
}

// Reads the table whose opening brace is at `*index`, and leaves that at the closing one.
static LuaFields read_table(Arena *arena, const LuaOutline *outline, size_t *index)
{
    LuaFields fields = {0};
    for (size_t at = *index + 1;; at = *index + 1) {
        LuaField field = {.whole = token(outline, at)};
        if (is(outline, at + 1, "=")) {
            field.key = text_slice(arena, outline->text + field.whole.start,
                                   field.whole.end - field.whole.start);
            at += 2;
        } else if (is(outline, at, "[") && is(outline, at + 2, "]") && is(outline, at + 3, "=")) {
            field.key = string_at(arena, outline, at + 1);
            at += 4;
        }
        size_t end = *index = skip_value(outline, at);
        field.first_token = at;
        field.string = end == at + 1 ? string_at(arena, outline, at) : NULL;
        field.has_comma = is_comma(outline, end);
        field.value = (TextSpan){token(outline, at).start, token(outline, end - 1).end};
        field.whole.end = field.has_comma ? token(outline, end).end : field.value.end;
        if (end > at)
            vec_push(arena, &fields, field);
        if (!field.has_comma)
            return fields;
    }
}

// Takes `part "x" {`, `part("x") {` and `part("x", {`.
static void read_part(Arena *arena, LuaOutline *outline, size_t start)
{
    size_t at = start + 1 + is(outline, start + 1, "(");
    LuaPart part = {.name = string_at(arena, outline, at++)};
    bool is_argument = is(outline, at, ",");
    at += is_argument || is(outline, at, ")");
    if (!part.name || !is(outline, at, "{"))
        return;
    part.body.start = token(outline, at).start;
    part.fields = read_table(arena, outline, &at);
    part.body.end = token(outline, at).end;
    at += is_argument;
    part.has_comma = is_comma(outline, at + 1);
    part.is_listed = start && (is(outline, start - 1, "{") || is_comma(outline, start - 1)) &&
                     (part.has_comma || is(outline, at + 1, "}"));
    part.whole = (TextSpan){token(outline, start).start, token(outline, at + part.has_comma).end};
    vec_push(arena, &outline->parts, part);
}

LuaOutline lua_outline(Arena *arena, const char *text)
{
    LuaOutline outline = {.text = text, .is_blank = true};
    read_tokens(arena, &outline);
    for (size_t i = 0; i < outline.tokens.count; i++) {
        outline.is_blank &= is_any(&outline, i, STRINGS("return", "false", "nil", "{", "}", ";"));
        if (is(&outline, i, "part"))
            read_part(arena, &outline, i);
    }
    return outline;
}

LuaFields lua_outline_items(Arena *arena, const LuaOutline *outline, const LuaField *field)
{
    size_t at = field->first_token;
    if (is(outline, at, "{"))
        return read_table(arena, outline, &at);
    LuaFields only = {0};
    vec_push(arena, &only, *field);
    return only;
}
