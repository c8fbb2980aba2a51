// The members of a static library: GNU, BSD, Microsoft and thin archives.
#pragma once

#include "base/bytes.h"
#include "base/diag.h"

typedef struct {
    const char *name; // as stored: it may repeat, and may hold folders, `..` or anything else
    Bytes bytes;
} Member;

typedef VEC(Member) Members;

bool archive_detect(Bytes bytes);

// Appends the members in order, leaving out the archive's own indexes. Their bytes stay mapped
// until `arena` is freed.
bool archive_read(Arena *arena, const char *path, Members *members, Diags *diags);

// The same for contents already in memory. A thin archive's members are sought beside `path`.
bool archive_parse(Arena *arena, const char *path, Bytes bytes, Members *members, Diags *diags);
