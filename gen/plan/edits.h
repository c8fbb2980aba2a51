// Changes to a text, gathered in any order and made at once.
#pragma once

#include "base/buffer.h"

// Offsets into the text.
typedef struct {
    size_t start, end;
} TextSpan;

typedef struct {
    TextSpan span;
    const char *replacement;
    size_t turn; // insertions at one place keep the order in which they came
} TextEdit;

typedef struct {
    Arena *arena;
    const char *text;
    VEC(TextEdit) list;
} TextEdits;

// No two spans may overlap. What is inserted within one comes after its replacement.
void edits_replace(TextEdits *edits, TextSpan span, const char *replacement);
void edits_insert(TextEdits *edits, size_t at, const char *text);

// Takes the span's lines too, if nothing else is on them.
void edits_remove(TextEdits *edits, TextSpan span);

void edits_apply(TextEdits *edits, Buffer *out);
