// Writing JSON. Whatever the text, the result is valid: bytes that are not UTF-8 become U+FFFD.
#pragma once

#include "base/buffer.h"

// Appends `text` escaped, without the quotes around it.
void json_add_escaped(Buffer *out, const char *text);

// Appends a whole string; NULL becomes null.
void json_add_string(Buffer *out, const char *text);

// Writes a document with its commas and indentation: `Json json = {.out = &buffer};`
typedef struct {
    Buffer *out;
    bool compact; // no line breaks
    unsigned depth;
    bool follows_value;
} Json;

// Writes the next piece of the document. What one call opens, a later one may close:
//
//     json_put(json, "{name: %s, place: {line: %u}, owner: null, users: [", name, line);
//     json_put(json, "]}");
//
// %s is a key or a string, which may be NULL.
// %d is a boolean, and %u, %zu and PRIu64 are numbers.
void json_put(Json *json, const char *shape, ...) PRINTF_LIKE(2);

void json_put_strings(Json *json, const char *key, Strings values);
