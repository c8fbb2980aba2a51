#include "emit/stencil.h"

Stencil stencil_make(Arena *arena, const char *text)
{
    Stencil stencil = {0};
    do {
        size_t length = strcspn(text, "\1\2\3\4\5");
        vec_push(arena, &stencil,
                 (StencilPiece){{(const uint8_t *)text, length}, (unsigned char)text[length]});
        text += length + 1;
    } while (vec_last(stencil).slot);
    return stencil;
}

void stencil_fill(Buffer *out, Stencil stencil, const Bytes *values)
{
    for (const StencilPiece *piece = stencil.items;; piece++) {
        buffer_add_bytes(out, piece->text.data, piece->text.size);
        if (!piece->slot)
            return;
        buffer_add_bytes(out, values[piece->slot - 1].data, values[piece->slot - 1].size);
    }
}
