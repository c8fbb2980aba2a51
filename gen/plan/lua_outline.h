// Where the parts and their fields stand in the text of a Lua plan, so that some can be rewritten
// and the rest left as they are. Nothing is run.
#pragma once

#include "plan/edits.h"

// An entry of a table: `key = value,` or just `value,`.
typedef struct {
    const char *key;    // NULL if it has none
    const char *string; // if the value is one string literal with no escapes; else NULL
    TextSpan whole;     // with its comma
    TextSpan value;
    bool has_comma;
    size_t first_token; // of the value
} LuaField;

typedef VEC(LuaField) LuaFields;

// `part "name" { ... },`
typedef struct {
    const char *name;
    TextSpan whole; // with its comma
    TextSpan body;  // with its braces
    bool has_comma;
    bool is_listed; // it is an entry of a table, and not a variable's value or the like
    LuaFields fields;
} LuaPart;

typedef struct {
    const char *text;
    VEC(TextSpan) tokens, comments;
    VEC(LuaPart) parts;
    bool is_blank; // it has no code, or only returns nothing
} LuaOutline;

LuaOutline lua_outline(Arena *arena, const char *text);

// The entries of the field's value if that is a table, and else the value as the only one.
LuaFields lua_outline_items(Arena *arena, const LuaOutline *outline, const LuaField *field);
