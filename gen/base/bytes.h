#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

// A view of memory that something else owns.
typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

// Without its NUL.
static inline Bytes bytes_of_text(const char *text)
{
    return (Bytes){(const uint8_t *)text, strlen(text)};
}
