#include "import/cmake/script.h"

#include "base/buffer.h"
#include "base/file.h"

// Past `[==[ ... ]==]`; NULL if none opens here.
static const char *skip_bracket(Arena *arena, const char *at)
{
    int level = *at == '[' ? (int)strspn(at + 1, "=") : 0;
    if (*at != '[' || at[1 + level] != '[')
        return NULL;
    const char *close = strstr(at, text_format(arena, "]%.*s]", level, at + 1));
    return close ? close + level + 2 : at + strlen(at);
}

static const char *skip_blanks(Arena *arena, const char *at)
{
    while (*(at += strspn(at, " \t\r\n")) == '#') {
        const char *end = skip_bracket(arena, at + 1);
        at = end ? end : at + strcspn(at, "\n");
    }
    return at;
}

static const char *read_word(Arena *arena, const char **cursor)
{
    const char *at = *cursor, *end = skip_bracket(arena, at);
    if (end) {
        *cursor = end;
        return "";
    }
    bool is_quoted = *at == '"';
    Buffer word = {.arena = arena};
    for (at += is_quoted; *at && !strchr(is_quoted ? "\"" : " \t\r\n()#\"", *at); at++) {
        at += *at == '\\' && at[1];
        buffer_add_char(&word, *at);
    }
    *cursor = at + (is_quoted && *at);
    return buffer_text(&word);
}

Script script_read(Arena *arena, const char *path)
{
    Script script = {0};
    const char *text = file_read(arena, path, NULL, NULL), *counted = text;
    unsigned line = 1, depth = 0;
    for (const char *at = text ? text : ""; *(at = skip_blanks(arena, at));) {
        if (*at == '(' || *at == ')') {
            depth = *at++ == '(' ? depth + 1 : depth - (depth > 0);
        } else if (depth && script.count) {
            vec_push(arena, &vec_last(script).arguments, read_word(arena, &at));
        } else {
            line += (unsigned)text_count_newlines(counted, (size_t)(at - counted));
            counted = at;
            const char *name = text_lower(arena, read_word(arena, &at));
            vec_push(arena, &script, (ScriptCall){name, .line = line});
        }
    }
    return script;
}

Strings script_values(Script script, const char *variable)
{
    Strings values = {0};
    EACH (call, script)
        if (text_equal(call.name, "set") && call.arguments.count &&
            text_equal(call.arguments.items[0], variable))
            values = vec_from(call.arguments, 1);
    return values;
}
