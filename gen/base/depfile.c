#include "base/depfile.h"

// Reads one word, up to white space or the colon that ends a rule's targets.
static const char *read_word(const char *at, Buffer *word)
{
    for (; *at && !strchr(" \t\r\n", *at); at++) {
        if (*at == ':' && strchr(" \t\r\n", at[1]))
            break;
        if (*at == '\\' && at[1] && strchr("\r\n", at[1]))
            break;
        at += (*at == '\\' && at[1] && strchr(" #:", at[1])) || (*at == '$' && at[1] == '$');
        buffer_add_char(word, *at);
    }
    return at;
}

Strings depfile_parse(Arena *arena, const char *text)
{
    Strings prerequisites = {0};
    Buffer word = {.arena = arena};
    bool past_targets = false;
    while (*(text += strspn(text, " \t\r"))) {
        word.size = 0;
        text = read_word(text, &word);
        if (word.size && past_targets) {
            vec_push(arena, &prerequisites, text_slice(arena, word.data, word.size));
        } else if (!word.size && *text == '\\') {
            text += text[1] == '\r' && text[2] == '\n' ? 3 : 2;
        } else if (!word.size) {
            past_targets = *text++ == ':';
        }
    }
    return prerequisites;
}

static void add_path(Buffer *out, const char *path)
{
    for (;;) {
        size_t run = strcspn(path, " #$");
        buffer_add_bytes(out, path, run);
        if (!path[run])
            return;
        buffer_add_char(out, path[run] == '$' ? '$' : '\\');
        buffer_add_char(out, path[run]);
        path += run + 1;
    }
}

bool depfile_can_name(const char *path)
{
    return !strpbrk(path, DEPFILE_UNREADABLE "|\\\t\r\n") && !text_ends(path, ":");
}

void depfile_write(Buffer *out, const char *target, Strings prerequisites)
{
    add_path(out, target);
    buffer_add_char(out, ':');
    EACH (path, prerequisites) {
        buffer_add(out, " \\\n  ");
        add_path(out, path);
    }
    buffer_add_char(out, '\n');
}
