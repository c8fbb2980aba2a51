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

static void begin_container(Json *json, const char *key, char bracket)
{
    begin_value(json, key);
    buffer_add_char(json->out, bracket);
    json->depth++;
    json->follows_value = false;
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

void json_begin_object(Json *json, const char *key)
{
    begin_container(json, key, '{');
}

void json_end_object(Json *json)
{
    end_container(json, '}');
}

void json_begin_array(Json *json, const char *key)
{
    begin_container(json, key, '[');
}

void json_end_array(Json *json)
{
    end_container(json, ']');
}

void json_put_string(Json *json, const char *key, const char *value)
{
    begin_value(json, key);
    json_add_string(json->out, value);
}

void json_put_strings(Json *json, const char *key, Strings values)
{
    json_begin_array(json, key);
    EACH (value, values)
        json_put_string(json, NULL, value);
    json_end_array(json);
}

void json_put_number(Json *json, const char *key, uint64_t value)
{
    begin_value(json, key);
    buffer_printf(json->out, "%" PRIu64, value);
}

void json_put_bool(Json *json, const char *key, bool value)
{
    begin_value(json, key);
    buffer_add(json->out, value ? "true" : "false");
}
