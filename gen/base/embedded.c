#include "base/embedded.h"

#include "base/buffer.h"

const Embedded *embedded_find(const char *path)
{
    for (const Embedded *file = embedded_files; file->path; file++)
        if (text_equal(file->path, path))
            return file;
    return NULL;
}

// If `*text` starts with a known NAME@, moves past it and returns the value.
static const char *take_value(const char **text, Strings values)
{
    for (size_t i = 0; i + 1 < values.count; i += 2) {
        const char *rest = text_after(*text, values.items[i]);
        if (rest && *rest == '@') {
            *text = rest + 1;
            return values.items[i + 1];
        }
    }
    return NULL;
}

const char *embedded_fill(Arena *arena, const char *path, Strings values)
{
    Buffer filled = {.arena = arena};
    const char *text = embedded_find(path)->text;
    for (const char *mark; (mark = strchr(text, '@'));) {
        buffer_add_bytes(&filled, text, (size_t)(mark - text));
        text = mark + 1;
        const char *value = take_value(&text, values);
        buffer_add(&filled, value ? value : "@");
    }
    buffer_add(&filled, text);
    return buffer_text(&filled);
}
