// The members of a static library: GNU, BSD, Microsoft and thin archives.
#pragma once

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/diag.h"
#include "base/format.h"

typedef struct {
    const char *name; // as stored: it may repeat, and may hold folders, `..` or anything else
    Bytes bytes;
} ArchiveMember;

typedef VEC(ArchiveMember) ArchiveMembers;

bool archive_detect(Bytes bytes);

// Whether it only names its members.
bool archive_is_thin(Bytes bytes);

// Whether it is an archive, and does not start with the kind of index that the format's linkers
// use.
bool archive_lacks_index(Bytes bytes, Format format);

// Appends the members in order, leaving out the archive's own indexes. Their bytes stay mapped
// until `arena` is freed.
bool archive_read(Arena *arena, const char *path, ArchiveMembers *members, Diags *diags);

// The same for contents already in memory. A thin archive's members are sought beside `path`.
bool archive_parse(Arena *arena, const char *path, Bytes bytes, ArchiveMembers *members,
                   Diags *diags);

// Writing an archive with no index, which a linker can only take whole.
void archive_write_start(Buffer *out);
void archive_write_member(Buffer *out, const char *path, Bytes bytes);

// The same in two halves, between which the caller appends the member's bytes to `out`.
size_t archive_begin_member(Buffer *out);
void archive_end_member(Buffer *out, size_t start, const char *path);

// An archive under construction, from which a linker can pull single members.
typedef struct {
    Buffer members, names;
    VEC(size_t) offsets; // for each name, of its member among `members`
} IndexedArchive;

IndexedArchive archive_start_indexed(Arena *arena);
void archive_add_indexed(IndexedArchive *archive, const char *path, Bytes bytes, Strings defined);
void archive_write_indexed(Buffer *out, const IndexedArchive *archive);

// Appends a copy of a sound archive that has these members in place of its own, one for one. The
// index keeps its order, in which linkers take members. Microsoft's format has a second one, sorted
// by name, which GNU ld ignores.
void archive_write_with_members(Buffer *out, Bytes original, ArchiveMembers members,
                                bool for_gnu_ld);
