// Preprocessor directives, read from the text alone. Nothing is expanded or evaluated, so every
// branch of a conditional counts.
#pragma once

#include "base/map.h"
#include "source/lexer.h"

// An #if, #elif or #else line, and the text that it governs.
typedef struct Condition {
    Strings words;
    const struct Condition *previous; // the branch before it, else the one around it, else NULL
    size_t start, end;
} Condition;

typedef struct {
    const char *name;
    bool angled;
    size_t end;                 // of the directive
    const Condition *condition; // the last that leads to it, or NULL
    struct File *file;          // what a survey found for it; NULL for a system header
} Include;

typedef struct {
    const char *name;
    Strings words; // the identifiers after the name
    size_t end;    // this and the next are as in Include
    const Condition *condition;
    bool has_parameters;
    bool is_simple; // nothing in it ends a declaration early, or must come before an attribute
    bool has_semicolon;
    bool has_attribute; // a standard one: `[[...]]` or `alignas`
    bool is_specifier;  // it could stand before a declaration, or around its type
    bool imports;       // it spells out dllimport
    bool exports;       // it spells out dllexport or default visibility
} Define;

typedef VEC(Condition *) Conditions;
typedef VEC(Include) Includes;
typedef VEC(Define) Defines;

typedef struct {
    Includes includes;
    Defines defines;
    Conditions conditions;
    size_t once_end;        // of `#pragma once`, or 0
    bool includes_by_macro; // as in `#include CONFIG_HEADER`
    bool looks_like_cxx;    // by the code between the directives
} Directives;

Directives directives_read(Arena *arena, Lexer lexer);

// Whether every includer of the file gets this include: at most an include guard is around it.
bool directives_always_include(const Directives *directives, const Include *include);

// The innermost branch of a conditional that holds the offset, or NULL.
const Condition *directives_branch_at(const Directives *directives, size_t offset);

// Adds to the set `macros` each that is defined through one of them, at any depth. Its value is
// the macro that it comes from, or "" if there are several.
void directives_add_aliases(Arena *arena, Defines defines, Map *macros);
