#include "obj/object.h"

#include "base/file.h"
#include "obj/archive.h"
#include "obj/elf.h"

typedef struct {
    const char *name;
    bool (*detect)(Bytes bytes);
    bool (*read)(const Reading *reading); // false after reading_fail or reading_damaged
} Reader;

static const Reader readers[] = {
    {"ELF", elf_detect, elf_read},
};

static const Reader *find_reader(Bytes bytes)
{
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (readers[i].detect(bytes))
            return &readers[i];
    return NULL;
}

bool object_detect(Bytes bytes)
{
    return archive_detect(bytes) || find_reader(bytes);
}

const char *object_name(Arena *arena, const Object *object)
{
    if (!object->member)
        return object->path;
    return text_format(arena, "%s(%s)", object->path, object->member);
}

static bool run_reader(const Reading *reading)
{
    const Reader *reader = find_reader(view_bytes(reading->file));
    if (!reader)
        return reading_fail(reading, reading->file.size
                                         ? "this is not an ELF, COFF, PE or Mach-O file"
                                         : "this file is empty");
    size_t errors = reading->diags->errors;
    if (reader->read(reading) && !*reading->file.damaged)
        return true;
    if (reading->diags->errors == errors)
        reading_fail(reading, "this %s file is damaged or truncated", reader->name);
    return false;
}

static bool read_one(Arena *arena, const char *path, Member member, ReadOptions options,
                     Objects *objects, Diags *diags)
{
    Arena scratch = {0};
    bool damaged = false;
    Object object = {.path = path, .member = member.name ? text_copy(arena, member.name) : NULL};
    Reading reading = {arena, &scratch, diags, options, &object, view_of(member.bytes, &damaged)};
    bool whole = run_reader(&reading);
    if (whole)
        vec_push(arena, objects, object);
    arena_free(&scratch);
    return whole;
}

bool object_parse(Arena *arena, const char *path, Bytes bytes, ReadOptions options,
                  Objects *objects, Diags *diags)
{
    path = text_copy(arena, path);
    if (!archive_detect(bytes))
        return read_one(arena, path, (Member){.bytes = bytes}, options, objects, diags);
    Arena scratch = {0};
    Members members = {0};
    bool whole = archive_parse(&scratch, path, bytes, &members, diags);
    EACH (member, members)
        whole = whole && read_one(arena, path, member, options, objects, diags);
    arena_free(&scratch);
    return whole;
}

bool object_read_with(Arena *arena, const char *path, ReadOptions options, Objects *objects,
                      Diags *diags)
{
    Arena mapping = {0};
    Bytes bytes;
    bool whole = file_map(&mapping, path, &bytes, diags) &&
                 object_parse(arena, path, bytes, options, objects, diags);
    arena_free(&mapping);
    return whole;
}

bool object_read(Arena *arena, const char *path, Objects *objects, Diags *diags)
{
    return object_read_with(arena, path, (ReadOptions){0}, objects, diags);
}
