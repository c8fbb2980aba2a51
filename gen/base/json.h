// Writing JSON. Whatever the text, the result is valid: bytes that are not UTF-8 become U+FFFD.
#pragma once

#include "base/buffer.h"

// Appends `text` escaped, without the quotes around it.
void json_add_escaped(Buffer *out, const char *text);

// Appends a whole string; NULL becomes null.
void json_add_string(Buffer *out, const char *text);

// Writes a document with its commas and indentation: `Json json = {.out = &buffer};`
// `key` names a member of an object, and is NULL in an array and for the document itself.
typedef struct {
    Buffer *out;
    bool compact; // no line breaks
    unsigned depth;
    bool follows_value;
} Json;

void json_begin_object(Json *json, const char *key);
void json_end_object(Json *json);
void json_begin_array(Json *json, const char *key);
void json_end_array(Json *json);
void json_put_string(Json *json, const char *key, const char *value);
void json_put_strings(Json *json, const char *key, Strings values);
void json_put_number(Json *json, const char *key, uint64_t value);
void json_put_bool(Json *json, const char *key, bool value);
