#include "obj/object.h"

#include "base/file.h"
#include "base/map.h"
#include "base/parallel.h"
#include "base/path.h"
#include "obj/archive.h"
#include "obj/coff/coff.h"
#include "obj/elf/elf.h"
#include "obj/lto/lto.h"
#include "obj/macho/macho.h"
#include "obj/synthetic.h"

typedef struct {
    const char *name;
    bool (*detect)(Bytes bytes);
    bool (*read)(const Reading *reading); // false after reading_fail or reading_damaged
} FormatReader;

static const FormatReader readers[] = {
    {"ELF", elf_detect, elf_read},
    {"COFF", coff_detect, coff_read},
    {"COFF import", coff_import_detect, coff_import_read},
    {"PE", pe_detect, pe_read},
    {"Mach-O", macho_detect, macho_read},
    {"LLVM bitcode", bitcode_detect, bitcode_read},
};

static const FormatReader *find_reader(Bytes bytes)
{
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (readers[i].detect(bytes))
            return &readers[i];
    return NULL;
}

bool object_detect(Bytes bytes)
{
    return archive_detect(bytes) || universal_detect(bytes) || find_reader(bytes);
}

bool object_is_extra_member(const char *member, Bytes bytes)
{
    bool is_text = !bytes.size || !memchr(bytes.data, '\0', bytes.size);
    bool has_name = strings_contain(STRINGS(".o", ".obj", ".lo"), path_extension(member));
    return !object_detect(bytes) && (is_text || !has_name);
}

Strings object_slices(Arena *arena, Bytes bytes)
{
    Slices slices = {0};
    Strings archs = {0};
    if (universal_detect(bytes) && universal_parse(arena, bytes, &slices))
        EACH (slice, slices)
            vec_push(arena, &archs, slice.arch);
    return archs;
}

const char *object_name(Arena *arena, const Object *object)
{
    if (!object->member)
        return object->path;
    return text_format(arena, "%s(%s)", object->path, object->member);
}

static bool run_reader(const Reading *reading)
{
    const FormatReader *reader = find_reader(view_bytes(reading->file));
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

static bool read_one(Arena *arena, const char *path, ArchiveMember member, ReadOptions options,
                     Objects *objects, Diags *diags)
{
    Arena scratch = {0};
    bool damaged = false;
    Object object = {.path = path, .member = member.name ? text_copy(arena, member.name) : NULL};
    object.bytes = options.borrows ? member.bytes : (Bytes){0};
    Reading reading = {arena, &scratch, diags, options, &object, view_of(member.bytes, &damaged)};
    bool whole = run_reader(&reading);
    if (whole && object.kind != OBJECT_RELOCATABLE)
        synthetic_mark_exports(&object);
    EACH_REF (symbol, object.symbols)
        symbol->hash = map_hash(symbol->name);
    if (whole)
        vec_push(arena, objects, object);
    arena_free(&scratch);
    return whole;
}

// An import library has a member for each export. Gathers those from `first` on into one object.
static void merge_imports(Arena *arena, Objects *objects, size_t first)
{
    Object *library = NULL;
    size_t kept = first;
    for (size_t i = first; i < objects->count; i++) {
        Object object = objects->items[i];
        bool is_import = object.format == FORMAT_COFF && object.kind == OBJECT_SHARED;
        if (is_import && library) {
            vec_append(arena, &library->symbols, object.symbols);
            library->soname = library->soname ? library->soname : object.soname;
            continue;
        }
        objects->items[kept++] = object;
        if (is_import) {
            library = &objects->items[kept - 1];
            library->member = NULL;
        }
    }
    objects->count = kept;
}

static bool choose_slice(Arena *arena, const char *path, const char *arch, Bytes *bytes,
                         Diags *diags)
{
    Slices slices = {0};
    if (!universal_parse(arena, *bytes, &slices))
        return diag_error(diags, IN_FILE(path), "this universal file is damaged or truncated");
    EACH (slice, slices) {
        if (!arch || text_equal(arch, slice.arch)) {
            *bytes = slice.bytes;
            return true;
        }
    }
    return diag_error(diags, IN_FILE(path), "this universal file holds no code for %s", arch);
}

bool object_parse(Arena *arena, const char *path, Bytes bytes, ReadOptions options,
                  Objects *objects, Diags *diags)
{
    path = text_copy(arena, path);
    if (universal_detect(bytes) && !choose_slice(arena, path, options.arch, &bytes, diags))
        return false;
    if (!archive_detect(bytes))
        return read_one(arena, path, (ArchiveMember){.bytes = bytes}, options, objects, diags);
    Arena scratch = {0};
    ArchiveMembers members = {0};
    size_t first = objects->count;
    bool whole = archive_parse(options.borrows ? arena : &scratch, path, bytes, &members, diags);
    // An archive that holds nothing else is more likely for a platform that we cannot read.
    if (vec_any(members, member, !object_is_extra_member(member.name, member.bytes)))
        vec_filter(&members, member, !object_is_extra_member(member.name, member.bytes));
    EACH (member, members)
        if (!options.member || text_equal(options.member, member.name))
            whole = whole && read_one(arena, path, member, options, objects, diags);
    merge_imports(arena, objects, first);
    arena_free(&scratch);
    return whole;
}

bool object_read_with(Arena *arena, const char *path, ReadOptions options, Objects *objects,
                      Diags *diags)
{
    Arena mapping = {0};
    Bytes bytes;
    bool whole = file_map(options.borrows ? arena : &mapping, path, &bytes, diags) &&
                 object_parse(arena, path, bytes, options, objects, diags);
    arena_free(&mapping);
    return whole;
}

typedef struct {
    Strings paths;
    ReadOptions options;
    Objects *objects;
} FileBatch;

static void read_from_batch(void *context, size_t index, Worker worker)
{
    const FileBatch *batch = context;
    object_read_with(worker.arena, batch->paths.items[index], batch->options,
                     &batch->objects[index], worker.diags);
}

bool object_read_each(Arena *arena, Strings paths, ReadOptions options, unsigned threads,
                      Objects *objects, Diags *diags)
{
    FileBatch batch = {paths, options, objects};
    return parallel_run(
        arena, (Tasks){paths.count, read_from_batch, &batch, threads, "Reading objects"}, diags);
}

bool object_read(Arena *arena, const char *path, Objects *objects, Diags *diags)
{
    return object_read_with(arena, path, (ReadOptions){0}, objects, diags);
}

Objects object_try_read(Arena *arena, const char *path)
{
    Objects objects = {0};
    ReadOptions options = {.symbols_only = true, .borrows = true};
    bool is_read = object_read_with(arena, path, options, &objects, &(Diags){.arena = arena});
    return is_read ? objects : (Objects){0};
}
