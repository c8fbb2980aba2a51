#include "base/buffer.h"

#include <stdio.h>

void buffer_grow(Buffer *buffer, size_t more)
{
    enum { SMALLEST = 32 };
    size_t wanted = buffer->size + more + 1;
    buffer->data = vec_room(buffer->arena, buffer->data, &buffer->capacity,
                            wanted < SMALLEST ? SMALLEST : wanted, 1);
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    size_t room = 128;
    for (;;) {
        va_list arguments;
        va_start(arguments, format);
        int printed = vsnprintf(buffer_reserve(buffer, room), room + 1, format, arguments);
        va_end(arguments);
        size_t length = printed < 0 ? 0 : (size_t)printed;
        if (length <= room) {
            buffer->size += length;
            return;
        }
        room = length;
    }
}

char *buffer_text(Buffer *buffer)
{
    *buffer_reserve(buffer, 0) = '\0';
    return buffer->data;
}

void buffer_add_number(Buffer *buffer, uint64_t number, size_t size)
{
    buffer_reserve(buffer, size);
    buffer_set_number(buffer, buffer->size, number, size);
    buffer->size += size;
}

void buffer_set_number(Buffer *buffer, size_t at, uint64_t number, size_t size)
{
    for (size_t i = 0; i < size; i++, number >>= 8)
        buffer->data[at + i] = (char)number;
}
