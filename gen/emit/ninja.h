// Ninja's syntax. Each function escapes for one context, so a user's text stays text.
#pragma once

#include "base/buffer.h"

// A space, then a path in a build statement.
void ninja_path(Buffer *out, const char *path);

// The same without the space, for the slot of a stencil.
Bytes ninja_escaped_path(Arena *arena, const char *path);

// Text in a variable's value.
void ninja_text(Buffer *out, const char *text);

// The words of a command, each after a space: quoted for the shell, then for Ninja.
void ninja_words(Buffer *out, Strings words);

// The same for a toolchain's words, where {in}, {out} and {depfile} are Ninja's to fill in.
void ninja_pattern_words(Buffer *out, Strings words);

// A build statement. Any list may be empty.
typedef struct {
    const char *rule;
    Strings outputs, implicit_outputs; // only the first are $out
    Bytes first_inputs; // as ninja_path writes them: a long list that several edges share
    Strings inputs, implicit_inputs; // only the first are $in
    Strings order_only;              // built first, but never a reason to build again
} NinjaEdge;

void ninja_edge(Buffer *out, const NinjaEdge *edge);

// A variable of the latest edge or rule, holding the words of a command. With none, it stays unset.
void ninja_bind(Buffer *out, const char *name, Strings words);
