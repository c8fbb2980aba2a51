#pragma once

#include <stddef.h>
#include <stdint.h>

// A view of memory that something else owns.
typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;
