// After an 8-byte signature, each member is a 60-byte text header and its bytes, padded to even:
//
//     short.o/        ...  1234      `\n     the name is in the header
//     /27             ...                    GNU, Microsoft: at offset 27 of the member `//`
//     #1/20           ...                    BSD: in the first 20 bytes of the member
//     /27:4096        ...                    thin: the member at 4096 of the archive so named
//
// A thin archive holds only its indexes. Its names are paths, relative to its own folder.
#include "obj/archive.h"

#include <ctype.h>

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "obj/view.h"

enum { SIGNATURE_SIZE = 8, HEADER_SIZE = 60, NAME_SIZE = 16, SIZE_AT = 48, SIZE_SIZE = 10 };

typedef struct {
    Arena *arena;
    Diags *diags;
    const char *path;
    View file, long_names;
    bool is_thin;
    uint64_t next; // where the next header is
} Archive;

typedef struct {
    const char *name; // NULL for an index
    size_t bsd_width; // of the numbers in a BSD index; 0 for any other entry
    View contents;    // empty in a thin archive
    uint64_t origin;  // not 0 if it is within the archive `name`
} ArchiveEntry;

bool archive_is_thin(Bytes bytes)
{
    return archive_detect(bytes) && memcmp(bytes.data, "!<thin>", strlen("!<thin>")) == 0;
}

bool archive_detect(Bytes bytes)
{
    return BYTES_START(bytes, "!<arch>\n") || BYTES_START(bytes, "!<thin>\n");
}

bool archive_lacks_index(Bytes bytes, Format format)
{
    bool damaged = false;
    View first = view_from(view_of(bytes, &damaged), SIGNATURE_SIZE);
    if (BYTES_START(view_bytes(first), "#1/"))
        first = view_from(first, HEADER_SIZE);
    Bytes name = view_bytes(first);
    bool has_index = format == FORMAT_MACHO
                         ? BYTES_START(name, "__.SYMDEF")
                         : BYTES_START(name, "/ ") || BYTES_START(name, "/SYM64/");
    return archive_detect(bytes) && !has_index;
}

static uint64_t take_decimal(View *field)
{
    uint64_t value = 0;
    size_t digits = 0;
    for (; digits < field->size && isdigit(field->data[digits]); digits++)
        value = value * 10 + (uint64_t)(field->data[digits] - '0');
    *field->damaged |= !digits;
    *field = view_from(*field, digits);
    return value;
}

// The text up to a line end, less the padding and the `/` that close it.
static const char *trimmed_name(Arena *arena, View text)
{
    size_t length = 0;
    while (length < text.size && text.data[length] && text.data[length] != '\n')
        length++;
    while (length && text.data[length - 1] == ' ')
        length--;
    if (length && text.data[length - 1] == '/')
        length--;
    return view_copy_text(arena, view_slice(text, 0, length));
}

// A file cut between two members looks whole, but its index still points past the end.
static void check_index(const Archive *archive, View index, size_t width)
{
    uint64_t count = view_big_endian(index, 0, width);
    View offsets = view_table(index, width, count, width);
    if (offsets.size && view_big_endian(offsets, offsets.size - width, width) >= archive->file.size)
        *index.damaged = true;
}

static void read_index(Archive *archive, View name, View contents, bool is_first)
{
    if (BYTES_START(view_bytes(name), "// "))
        archive->long_names = contents;
    else if (is_first && BYTES_START(view_bytes(name), "/ "))
        check_index(archive, contents, 4);
    else if (is_first && BYTES_START(view_bytes(name), "/SYM64/"))
        check_index(archive, contents, 8);
}

static void read_name(const Archive *archive, View name, ArchiveEntry *entry)
{
    if (view_u8(name, 0) == '/') {
        name = view_from(name, 1);
        View text = view_from(archive->long_names, take_decimal(&name));
        entry->name = trimmed_name(archive->arena, text);
        if (BYTES_START(view_bytes(name), ":")) {
            name = view_from(name, 1);
            entry->origin = take_decimal(&name);
        }
    } else if (BYTES_START(view_bytes(name), "#1/") && isdigit(view_u8(name, 3))) {
        name = view_from(name, 3);
        uint64_t length = take_decimal(&name);
        entry->name = view_copy_text(archive->arena, view_slice(entry->contents, 0, length));
        entry->contents = view_from(entry->contents, length);
    } else {
        entry->name = trimmed_name(archive->arena, name);
    }
    if (text_starts(entry->name, "__.SYMDEF"))
        entry->bsd_width = text_starts(entry->name, "__.SYMDEF_64") ? 8 : 4;
    if (entry->bsd_width || text_equal(entry->name, "__.LIBDEP"))
        entry->name = NULL;
}

static bool next_entry(Archive *archive, ArchiveEntry *entry)
{
    uint64_t at = archive->next;
    View header = view_slice(archive->file, at, HEADER_SIZE);
    View name = view_slice(header, 0, NAME_SIZE), digits = view_slice(header, SIZE_AT, SIZE_SIZE);
    uint64_t size = take_decimal(&digits);
    bool is_index = view_u8(name, 0) == '/' && !isdigit(view_u8(name, 1));
    if (archive->is_thin && !is_index)
        size = 0;
    *entry = (ArchiveEntry){.contents = view_slice(archive->file, at + HEADER_SIZE, size)};
    archive->next = at + HEADER_SIZE + size + size % 2;
    if (is_index)
        read_index(archive, name, entry->contents, at == SIGNATURE_SIZE);
    else
        read_name(archive, name, entry);
    if (BYTES_START(view_bytes(view_from(header, SIZE_AT + SIZE_SIZE)), "`\n") && !*header.damaged)
        return true;
    return diag_error(archive->diags, IN_FILE(archive->path),
                      "this archive is damaged or truncated (in the entry at byte %ju)",
                      (uintmax_t)at);
}

static Archive open_archive(Arena *arena, const char *path, View file, Diags *diags)
{
    return (Archive){.arena = arena,
                     .diags = diags,
                     .path = path,
                     .file = file,
                     .long_names = view_slice(file, 0, 0),
                     .is_thin = BYTES_START(view_bytes(file), "!<thin>"),
                     .next = SIGNATURE_SIZE};
}

// Replaces `member`, a whole archive, by the member of it that starts at `origin`.
static bool enter_nested(const Archive *outer, const char *path, uint64_t origin,
                         ArchiveMember *member)
{
    View file = view_of(member->bytes, outer->file.damaged);
    Archive nested = open_archive(outer->arena, path, file, outer->diags);
    ArchiveEntry entry = {0};
    while (!entry.name) // the long names come before any member
        if (!next_entry(&nested, &entry))
            return false;
    nested.next = origin;
    if (!next_entry(&nested, &entry))
        return false;
    *member = (ArchiveMember){entry.name ? entry.name : member->name, view_bytes(entry.contents)};
    return true;
}

static bool load_thin_member(const Archive *archive, ArchiveEntry entry, ArchiveMember *member)
{
    // Not path_join: after a symbolic link, `..` is for the file system to resolve.
    const char *path = entry.name;
    if (!path_is_absolute(path))
        path =
            text_format(archive->arena, "%.*s%s", (int)(path_base(archive->path) - archive->path),
                        archive->path, entry.name);
    if (file_map(archive->arena, path, &member->bytes, archive->diags) &&
        (!entry.origin || enter_nested(archive, path, entry.origin, member)))
        return true;
    diag_note(archive->diags, "the thin archive %s refers to it", archive->path);
    return false;
}

bool archive_parse(Arena *arena, const char *path, Bytes bytes, ArchiveMembers *members,
                   Diags *diags)
{
    if (!archive_detect(bytes))
        return diag_error(diags, IN_FILE(path), "this is not an archive");
    bool damaged = false;
    Archive archive = open_archive(arena, path, view_of(bytes, &damaged), diags);
    while (archive.next < bytes.size) {
        ArchiveEntry entry;
        if (!next_entry(&archive, &entry))
            return false;
        if (!entry.name)
            continue;
        ArchiveMember member = {entry.name, view_bytes(entry.contents)};
        if (archive.is_thin && !load_thin_member(&archive, entry, &member))
            return false;
        vec_push(arena, members, member);
    }
    return true;
}

bool archive_read(Arena *arena, const char *path, ArchiveMembers *members, Diags *diags)
{
    Bytes bytes;
    return file_map(arena, path, &bytes, diags) &&
           archive_parse(arena, path, bytes, members, diags);
}

void archive_write_start(Buffer *out)
{
    buffer_add(out, "!<arch>\n");
}

size_t archive_begin_member(Buffer *out)
{
    buffer_reserve(out, HEADER_SIZE);
    return out->size += HEADER_SIZE;
}

// The name only shows in the linker's messages, so a long one loses its start.
void archive_end_member(Buffer *out, size_t start, const char *path)
{
    enum { LONGEST_NAME = 15 };
    const char *name = path_base(path);
    size_t length = strlen(name), size = out->size - start;
    name =
        text_restrict(out->arena, name + (length > LONGEST_NAME ? length - LONGEST_NAME : 0), ".-");
    const char *header = text_format(out->arena, "%-16s%-12d%-6d%-6d%-8d%-10zu`\n",
                                     text_concat(out->arena, name, "/"), 0, 0, 0, 644, size);
    memcpy(out->data + start - HEADER_SIZE, header, HEADER_SIZE);
    if (size % 2)
        buffer_add_char(out, '\n');
}

void archive_write_member(Buffer *out, const char *path, Bytes bytes)
{
    size_t start = archive_begin_member(out);
    buffer_add_bytes(out, bytes.data, bytes.size);
    archive_end_member(out, start, path);
}

IndexedArchive archive_start_indexed(Arena *arena)
{
    return (IndexedArchive){.members.arena = arena, .names.arena = arena};
}

void archive_add_indexed(IndexedArchive *archive, const char *path, Bytes bytes, Strings defined)
{
    EACH (name, defined) {
        buffer_add_bytes(&archive->names, name, strlen(name) + 1);
        vec_push(archive->names.arena, &archive->offsets, archive->members.size);
    }
    archive_write_member(&archive->members, path, bytes);
}

void archive_write_indexed(Buffer *out, const IndexedArchive *archive)
{
    enum { MAGIC_AND_HEADER = 68 };
    Arena scratch = {0};
    Buffer index = {.arena = &scratch};
    size_t size = 4 * (1 + archive->offsets.count) + archive->names.size;
    buffer_add_number(&index, __builtin_bswap32((uint32_t)archive->offsets.count), 4);
    EACH (offset, archive->offsets)
        buffer_add_number(
            &index, __builtin_bswap32((uint32_t)(MAGIC_AND_HEADER + size + size % 2 + offset)), 4);
    buffer_add_bytes(&index, archive->names.data, archive->names.size);
    archive_write_start(out);
    archive_write_member(out, "", buffer_bytes(&index));
    buffer_add_bytes(out, archive->members.data, archive->members.size);
    arena_free(&scratch);
}

static void offer(IndexedArchive *copy, const Map *places, uint64_t old_place, View *names)
{
    Arena *arena = copy->names.arena;
    const char *name = view_copy_text(arena, *names);
    const size_t *place = map_get(places, text_format(arena, "%ju", (uintmax_t)old_place));
    *names = view_from(*names, strlen(name) + 1);
    if (!place)
        return;
    buffer_add_bytes(&copy->names, name, strlen(name) + 1);
    vec_push(arena, &copy->offsets, *place);
}

// A count, each name's member by its place, and the names.
static void copy_gnu_index(IndexedArchive *copy, const Map *places, View index, size_t width)
{
    uint64_t count = view_big_endian(index, 0, width);
    View members = view_table(index, width, count, width),
         names = view_from(index, width + members.size);
    for (size_t at = 0; at < members.size; at += width)
        offer(copy, places, view_big_endian(members, at, width), &names);
}

// A count, the members' places, a count, each name's member by its number, and the names.
static void copy_microsoft_index(IndexedArchive *copy, const Map *places, View index)
{
    View members = view_table(index, 4, view_u32(index, 0), 4);
    index = view_from(index, 4 + members.size);
    View numbers = view_table(index, 4, view_u32(index, 0), 2),
         names = view_from(index, 4 + numbers.size);
    for (size_t at = 0; at < numbers.size; at += 2)
        offer(copy, places, view_u32(members, 4 * ((uint64_t)view_u16(numbers, at) - 1)), &names);
}

// The size of a table, in which each name's place precedes its member's; a size, and the names.
static void copy_bsd_index(IndexedArchive *copy, const Map *places, View index, size_t width)
{
    View table = view_slice(index, width, view_number(index, 0, width)),
         names = view_from(index, 2 * width + table.size);
    for (size_t at = 0; at < table.size; at += 2 * width) {
        View name = view_from(names, view_number(table, at, width));
        offer(copy, places, view_number(table, at + width, width), &name);
    }
}

void archive_write_with_members(Buffer *out, Bytes original, ArchiveMembers members,
                                bool for_gnu_ld)
{
    Arena scratch = {0};
    Archive archive =
        open_archive(&scratch, "", view_of(original, &(bool){0}), &(Diags){.arena = &scratch});
    IndexedArchive copy = archive_start_indexed(&scratch);
    size_t *place = NEW_ARRAY(&scratch, size_t, members.count);
    Map places = {0}; // in the copy, by those in the original
    VEC(View) indexes = {0};
    size_t width = 4;
    ArchiveEntry entry, bsd = {0};
    for (uint64_t at; members.count && (at = archive.next, next_entry(&archive, &entry));) {
        Bytes header = view_bytes(view_from(archive.file, at));
        if (entry.name) {
            *place = copy.members.size;
            map_put(&scratch, &places, text_format(&scratch, "%ju", (uintmax_t)at), place++);
            archive_write_member(&copy.members, members.items->name, members.items->bytes);
            members = (ArchiveMembers)vec_from(members, 1);
        } else if (BYTES_START(header, "/ ") || BYTES_START(header, "/SYM64/")) {
            width = BYTES_START(header, "/ ") ? 4 : 8;
            vec_push(&scratch, &indexes, entry.contents);
        } else if (entry.bsd_width) {
            bsd = entry;
        }
    }
    if (indexes.count > 1 && !for_gnu_ld)
        copy_microsoft_index(&copy, &places, indexes.items[1]);
    else if (indexes.count)
        copy_gnu_index(&copy, &places, indexes.items[0], width);
    else if (bsd.bsd_width)
        copy_bsd_index(&copy, &places, bsd.contents, bsd.bsd_width);
    archive_write_indexed(out, &copy);
    arena_free(&scratch);
}
