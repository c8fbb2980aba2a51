#include "base/json.h"

#include <inttypes.h>

static bool is_plain(char c)
{
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

// The same for eight bytes at once: each term sets a byte's top bit for one kind of exception.
static bool are_plain(const char *eight)
{
    const uint64_t ones = 0x0101010101010101U;
    uint64_t word;
    memcpy(&word, eight, sizeof word);
    uint64_t control = word - ones * ' ', beyond = word | (word + ones);
    uint64_t quote = (word ^ ones * '"') - ones, backslash = (word ^ ones * '\\') - ones;
    return !((control | beyond | quote | backslash) & ones * 0x80);
}

// May say no to short text that is. The last eight bytes overlap those before them.
static bool is_all_plain(const char *text, size_t size)
{
    for (size_t done = 0; done + 8 < size; done += 8)
        if (!are_plain(text + done))
            return false;
    return size >= 8 && are_plain(text + size - 8);
}

void json_add_escaped(Buffer *out, const char *text)
{
    size_t size = strlen(text);
    if (is_all_plain(text, size)) {
        buffer_add_bytes(out, text, size);
        return;
    }
    for (;;) {
        const char *run = text;
        while (is_plain(*text))
            text++;
        buffer_add_bytes(out, run, (size_t)(text - run));
        if (!*text)
            return;
        size_t length = text_utf8_length(text);
        if (length == 0)
            buffer_add(out, "\\ufffd");
        else if (length > 1)
            buffer_add_bytes(out, text, length);
        else if (*text == '"' || *text == '\\')
            buffer_printf(out, "\\%c", *text);
        else if (*text == '\n')
            buffer_add(out, "\\n");
        else
            buffer_printf(out, "\\u%04x", (unsigned)*text);
        text += length ? length : 1;
    }
}

void json_add_string(Buffer *out, const char *text)
{
    if (!text) {
        buffer_add(out, "null");
        return;
    }
    buffer_add_char(out, '"');
    json_add_escaped(out, text);
    buffer_add_char(out, '"');
}

static void break_line(const Json *json)
{
    if (!json->compact)
        buffer_printf(json->out, "\n%*s", (int)json->depth * 2, "");
}

static void begin_value(Json *json, const char *key)
{
    if (json->follows_value)
        buffer_add_char(json->out, ',');
    if (json->depth)
        break_line(json);
    if (key) {
        json_add_string(json->out, key);
        buffer_add(json->out, json->compact ? ":" : ": ");
    }
    json->follows_value = true;
}

static void end_container(Json *json, char bracket)
{
    json->depth--;
    if (json->follows_value)
        break_line(json);
    buffer_add_char(json->out, bracket);
    json->follows_value = true;
    if (!json->depth)
        buffer_add_char(json->out, '\n');
}

// Returns the rest of `shape`.
static const char *put_value(Json *json, const char *shape, va_list *values)
{
    if (text_starts(shape, "null")) {
        buffer_add(json->out, "null");
        return shape + strlen("null");
    }
    if (*shape != '%') {
        buffer_add_char(json->out, *shape);
        json->depth++;
        json->follows_value = false;
        return shape + 1;
    }
    if (shape[1] == 's')
        json_add_string(json->out, va_arg(*values, const char *));
    else if (shape[1] == 'd')
        buffer_add(json->out, va_arg(*values, int) ? "true" : "false");
    else if (shape[1] == 'u')
        buffer_printf(json->out, "%u", va_arg(*values, unsigned));
    else if (shape[1] == 'z')
        buffer_printf(json->out, "%zu", va_arg(*values, size_t));
    else
        buffer_printf(json->out, "%" PRIu64, va_arg(*values, uint64_t));
    return strpbrk(shape, "sdu") + 1;
}

void json_put(Json *json, const char *shape, ...)
{
    va_list values;
    va_start(values, shape);
    while (*(shape += strspn(shape, ", "))) {
        if (*shape == '}' || *shape == ']') {
            end_container(json, *shape++);
            continue;
        }
        const char *key = NULL;
        size_t length = strcspn(shape, ":,{}[]");
        if (shape[length] == ':') {
            key = *shape == '%' ? va_arg(values, const char *)
                                : text_slice(json->out->arena, shape, length);
            shape += length + strspn(shape + length, ": ");
        }
        begin_value(json, key);
        shape = put_value(json, shape, &values);
    }
    va_end(values);
}

void json_put_strings(Json *json, const char *key, Strings values)
{
    json_put(json, "%s: [", key);
    EACH (value, values)
        json_put(json, "%s", value);
    json_put(json, "]");
}
