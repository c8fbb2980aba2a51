#include "base/shell.h"

#include <ctype.h>

static bool is_plain(const char *word)
{
    for (const char *c = word; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("_-+=/.,:@%", *c))
            return false;
    return *word != '\0';
}

void shell_add_word(Buffer *out, const char *word)
{
    if (is_plain(word)) {
        buffer_add(out, word);
        return;
    }
    buffer_add_char(out, '\'');
    for (; *word; word++) {
        if (*word == '\'')
            buffer_add(out, "'\\''");
        else
            buffer_add_char(out, *word);
    }
    buffer_add_char(out, '\'');
}

const char *shell_join(Arena *arena, Strings words)
{
    Buffer line = {.arena = arena};
    EACH (word, words) {
        buffer_add(&line, line.size ? " " : "");
        shell_add_word(&line, word);
    }
    return buffer_text(&line);
}

bool shell_split(Arena *arena, const char *text, Strings *words)
{
    char *out = arena_chars(arena, strlen(text) + 1);
    while (*(text += strspn(text, " \t\r\n"))) {
        vec_push(arena, words, out);
        char quote = 0;
        for (; *text && (quote || !strchr(" \t\r\n", *text)); text++) {
            bool escapes =
                *text == '\\' && text[1] && (!quote || (quote == '"' && strchr("\"\\$`", text[1])));
            if (escapes)
                *out++ = *++text;
            else if (*text == quote)
                quote = 0;
            else if (!quote && (*text == '"' || *text == '\''))
                quote = *text;
            else
                *out++ = *text;
        }
        *out++ = '\0';
        if (quote)
            return false;
    }
    return true;
}
