// Preprocessor directives, read from the text alone. Nothing is expanded or evaluated, so every
// branch of a conditional counts.
#pragma once

#include "base/map.h"
#include "source/lexer.h"

typedef enum {
    DIRECTIVE_OTHER,
    DIRECTIVE_INCLUDE, // or #import
    DIRECTIVE_DEFINE,
    DIRECTIVE_IF,   // or #ifdef, #ifndef
    DIRECTIVE_ELSE, // or any #elif
    DIRECTIVE_ENDIF,
} DirectiveKind;

typedef struct {
    DirectiveKind kind;
    Token operand; // the first; for an include, the opening bracket or quote and the file's name
    Lexer rest;    // just after that
} Directive;

// Having just read the `#` that opens a directive, reads on to its end.
Directive directive_read(Lexer *lexer);

typedef struct {
    const char *name;
    bool angled;
    size_t offset;     // of the operand
    struct File *file; // what a survey found for it; NULL for a system header
} Include;

// An #if or #elif line.
typedef struct Condition {
    Strings words;
    const struct Condition *previous; // the branch before it, else the one around it, else NULL
} Condition;

typedef struct {
    const char *name;
    Strings words;              // the identifiers after the name
    const Condition *condition; // the last that leads to it, or NULL
    bool has_parameters;
    bool is_simple; // nothing in it ends a declaration early, or must come before an attribute
    bool has_semicolon;
    bool has_attribute; // a standard one: `[[...]]` or `alignas`
    bool is_specifier;  // it could stand before a declaration, or around its type
    bool exports;       // it spells out dllexport or default visibility
} Define;

typedef VEC(Include) Includes;
typedef VEC(Define) Defines;

typedef struct {
    Includes includes;
    Defines defines;
    Strings tested;      // the identifiers in conditions
    bool looks_like_cxx; // by the code between the directives
} Directives;

Directives directives_read(Arena *arena, Lexer lexer);

// Adds to the set `macros` each that is defined through one of them, at any depth.
void directives_add_aliases(Arena *arena, Defines defines, Map *macros);
