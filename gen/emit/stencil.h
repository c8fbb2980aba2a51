// Text that many sources share, escaped once, with slots for what differs between them. A slot is
// a control character, which no escaped text holds: "\1" for the first value, and so on.
#pragma once

#include "base/buffer.h"

typedef struct {
    Bytes text;
    unsigned char slot; // the one that follows the text; 0 at the end
} StencilPiece;

typedef VEC(StencilPiece) Stencil;

// There may be up to five different slots. `text` is borrowed.
Stencil stencil_make(Arena *arena, const char *text);

// Appends the text with `values` in its slots, as they are.
void stencil_fill(Buffer *out, Stencil stencil, const Bytes *values);
