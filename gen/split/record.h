// What a part says of itself, in a note. So a split keeps no state but its own files.
#pragma once

#include "base/lists.h"
#include "split/merged_link.h"

typedef struct {
    uint64_t library;   // a hash of the name of the umbrella's file
    uint64_t plan;      // a hash of all that chose the plan
    uint64_t signature; // a hash of all that went into the file
    uint32_t index;     // among the parts
    const char *name;
    Numbers members;
    const char *path; // where it was read from
} Record;

typedef VEC(Record) Records;

const char *record_format(Arena *arena, const Record *record);

// False if the text, which may be NULL, is no record.
bool record_parse(Arena *arena, const char *text, Record *record);

// Adds to a hash.
void signature_add(uint64_t *signature, const void *data, size_t size);
void signature_add_text(uint64_t *signature, const char *text);
