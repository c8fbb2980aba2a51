// Text or bytes under construction: `Buffer out = {.arena = arena};`
#pragma once

#include "base/text.h"

typedef struct {
    Arena *arena;
    char *data;
    size_t size, capacity;
} Buffer;

// Makes room for `more` bytes and a NUL, and returns where they go. The caller advances `size`.
static inline char *buffer_reserve(Buffer *buffer, size_t more)
{
    buffer->data =
        vec_room(buffer->arena, buffer->data, &buffer->capacity, buffer->size + more + 1, 1);
    return buffer->data + buffer->size;
}

static inline void buffer_add_bytes(Buffer *buffer, const void *bytes, size_t size)
{
    if (size)
        memcpy(buffer_reserve(buffer, size), bytes, size);
    buffer->size += size;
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

void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);

// The contents as a string, valid until the buffer next changes.
char *buffer_text(Buffer *buffer);
