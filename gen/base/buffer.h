// Text or bytes under construction: `Buffer out = {.arena = arena};`
#pragma once

#include "base/bytes.h"
#include "base/text.h"

typedef struct {
    Arena *arena;
    char *data;
    size_t size, capacity;
} Buffer;

void buffer_grow(Buffer *buffer, size_t more);

// Makes room for `more` bytes and a NUL, and returns where they go. The caller advances `size`.
static inline char *buffer_reserve(Buffer *buffer, size_t more)
{
    if (buffer->size + more >= buffer->capacity)
        buffer_grow(buffer, more);
    return buffer->data + buffer->size;
}

static inline void buffer_add_bytes(Buffer *buffer, const void *bytes, size_t size)
{
    if (!size)
        return;
    char *room = buffer_reserve(buffer, size);
    buffer->size += size;
    memcpy(room, bytes, size);
}

static inline void buffer_add(Buffer *buffer, const char *text)
{
    buffer_add_bytes(buffer, text, strlen(text));
}

static inline void buffer_add_char(Buffer *buffer, char c)
{
    *buffer_reserve(buffer, 1) = c;
    buffer->size++;
}

// A little-endian number. Any bytes beyond its eight are zero.
void buffer_add_number(Buffer *buffer, uint64_t number, size_t size);
void buffer_set_number(Buffer *buffer, size_t at, uint64_t number, size_t size);

// Valid until the buffer next changes.
static inline Bytes buffer_bytes(const Buffer *buffer)
{
    return (Bytes){(const uint8_t *)buffer->data, buffer->size};
}

void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);

// The contents as a string, valid until the buffer next changes.
char *buffer_text(Buffer *buffer);
