// The one place where offsets from a file are checked. A read out of range yields zero or nothing
// and sets `*damaged`, so a parser reads straight through and asks once, at the end. Loops over a
// count from the file take it from view_count, which the file's size bounds.
#pragma once

#include <string.h>

#include "base/bytes.h"
#include "base/text.h"

typedef struct {
    const uint8_t *data;
    size_t size;
    bool *damaged;
} View;

static inline View view_of(Bytes bytes, bool *damaged)
{
    return (View){bytes.data, bytes.size, damaged};
}

static inline Bytes view_bytes(View view)
{
    return (Bytes){view.data, view.size};
}

static inline bool view_holds(View view, uint64_t offset, uint64_t size)
{
    return offset <= view.size && size <= view.size - offset;
}

static inline View view_slice(View view, uint64_t offset, uint64_t size)
{
    if (view_holds(view, offset, size))
        return (View){view.data + offset, (size_t)size, view.damaged};
    *view.damaged = true;
    return (View){view.data, 0, view.damaged};
}

static inline View view_from(View view, uint64_t offset)
{
    return view_slice(view, offset, view.size - offset);
}

// `count` records of `size` bytes each.
static inline View view_table(View view, uint64_t offset, uint64_t count, size_t size)
{
    return view_slice(view, offset, count <= view.size / size ? count * size : UINT64_MAX);
}

static inline size_t view_count(View table, size_t size)
{
    return table.size / size;
}

static inline View view_record(View table, uint64_t index, size_t size)
{
    return view_slice(table, index < table.size ? index * size : UINT64_MAX, size);
}

// A little-endian number of up to eight bytes.
static inline uint64_t view_number(View view, uint64_t offset, size_t size)
{
    View bytes = view_slice(view, offset, size);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.size; i++)
        value |= (uint64_t)bytes.data[i] << 8 * i;
    return value;
}

static inline uint64_t view_big_endian(View view, uint64_t offset, size_t size)
{
    return __builtin_bswap64(view_number(view, offset, size)) >> (64 - 8 * size);
}

static inline uint8_t view_u8(View view, uint64_t offset)
{
    return (uint8_t)view_number(view, offset, 1);
}

static inline uint16_t view_u16(View view, uint64_t offset)
{
    return (uint16_t)view_number(view, offset, 2);
}

static inline uint32_t view_u32(View view, uint64_t offset)
{
    return (uint32_t)view_number(view, offset, 4);
}

static inline uint64_t view_u64(View view, uint64_t offset)
{
    return view_number(view, offset, 8);
}

// The string at `offset`, in place. Its NUL must be in the view.
static inline const char *view_text(View view, uint64_t offset)
{
    if (offset < view.size &&
        (!view.data[view.size - 1] || memchr(view.data + offset, 0, view.size - offset)))
        return (const char *)view.data + offset;
    *view.damaged = true;
    return "";
}

// Each of these three reads from the start, and moves past what it has read.
static inline const char *view_take_text(View *view)
{
    const char *text = view_text(*view, 0);
    *view = view_from(*view, strlen(text) + 1);
    return text;
}

static inline uint8_t view_take_byte(View *view)
{
    uint8_t byte = view_u8(*view, 0);
    *view = view_from(*view, 1);
    return byte;
}

static inline uint64_t view_take_leb128(View *view)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = view_take_byte(view);
        value |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
        if (!(byte & 0x80))
            return value;
    }
}

// A copy of text that a NUL or the end of the view ends.
static inline char *view_copy_text(Arena *arena, View view)
{
    const char *text = view.size ? (const char *)view.data : "";
    return text_slice(arena, text, strnlen(text, view.size));
}

static inline bool bytes_start(Bytes bytes, const char *magic, size_t size)
{
    return bytes.size >= size && memcmp(bytes.data, magic, size) == 0;
}

#define BYTES_START(bytes, literal) bytes_start(bytes, literal, sizeof(literal) - 1)
