#include "loader/binary.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/path.h"
#include "model/library_search.h"
#include "model/model.h"
#include "obj/archive.h"
#include "obj/elf/linker_script.h"

typedef struct {
    const char *path, *real_path;
    Binaries binaries;
    Strings named; // by a linker script
} GivenFile;

typedef VEC(GivenFile) GivenFiles;

static Binary *make_binary(Arena *arena, const char *path, Objects objects)
{
    Binary *binary = NEW(arena, Binary);
    *binary = (Binary){.name = path_base(path), .path = path, .arch = "", .objects = objects};
    if (objects.count) {
        binary->format = objects.items->format;
        binary->arch = objects.items->arch;
    }
    // An import library may have ordinary members too, such as MinGW's start-up code.
    EACH_REF (object, objects)
        if (object->kind != OBJECT_RELOCATABLE && !object->member)
            binary->image = object;
    return binary;
}

static void read_slice(GivenFile *input, Bytes bytes, const char *arch, Worker worker)
{
    Objects objects = {0};
    ReadOptions options = {.symbols_only = true, .arch = arch};
    if (!object_parse(worker.arena, input->path, bytes, options, &objects, worker.diags))
        return;
    Binary *binary = make_binary(worker.arena, input->path, objects);
    binary->real_path = input->real_path;
    binary->is_given = true;
    binary->is_import_library = binary->image && archive_detect(bytes);
    vec_push(worker.arena, &input->binaries, binary);
}

bool binary_follow_script(Arena *arena, const char *path, Bytes text, ScriptFiles *files)
{
    LinkerScript script = {0};
    if (!linker_script_parse(arena, path, text, &script, &(Diags){.arena = arena}))
        return false;
    const char *folder = path_folder(arena, path);
    LibrarySearch search = {arena, format_rules(FORMAT_ELF), folder, "",
                            .folders = STRINGS(folder)};
    EACH (entry, script.inputs) {
        LinkArgument input = library_search_script_input(&search, path, entry, (LinkMode){0});
        const char *name = *library_search_names(&search, &input).items;
        // A staged install names its files by where they will be.
        if (input.kind == ARGUMENT_FILE)
            input.value = path_base(name);
        const char *beside = library_search_find(&search, &input, folder);
        FileKind kind = platform_file_kind(beside ? beside : name);
        Strings *list = kind == FILE_ARCHIVE || kind == FILE_OBJECT ? &files->supplements
                        : input.kind == ARGUMENT_LIBRARY && !beside ? &files->elsewhere
                                                                    : &files->libraries;
        vec_push(arena, list,
                 beside ? path_join(arena, ".", beside) : path_join(arena, folder, name));
    }
    return script.inputs.count > 0;
}

// What a script leaves to the linker's search path is some other package's, and not under audit.
static bool read_script(Arena *arena, GivenFile *input, Bytes bytes)
{
    ScriptFiles files = {0};
    binary_follow_script(arena, input->path, bytes, &files);
    input->named = files.libraries.count ? files.libraries : files.supplements;
    return input->named.count > 0;
}

static void read_input(void *context, size_t index, Worker worker)
{
    GivenFile *input = (GivenFile *)context + index;
    Arena mapping = {0}; // copying the names costs less than keeping every file mapped
    Bytes bytes;
    if (file_map(&mapping, input->path, &bytes, worker.diags) &&
        (object_detect(bytes) || !read_script(worker.arena, input, bytes))) {
        Strings slices = object_slices(worker.arena, bytes);
        EACH (arch, slices)
            read_slice(input, bytes, arch, worker);
        if (!slices.count)
            read_slice(input, bytes, NULL, worker);
    }
    arena_free(&mapping);
}

static GivenFiles new_inputs(Arena *arena, Strings paths, Map *seen)
{
    GivenFiles inputs = {0};
    EACH (path, paths) {
        const char *real_path = file_real_path(arena, path);
        if (map_add(arena, seen, real_path ? real_path : path))
            vec_push(arena, &inputs, (GivenFile){.path = path, .real_path = real_path});
    }
    return inputs;
}

// A base name will do unless two files share it.
static void make_names_distinct(Arena *arena, Binaries binaries)
{
    Map first = {0};
    EACH (binary, binaries) {
        void **slot = map_slot(arena, &first, path_base(binary->path));
        Binary *other = *slot;
        if (!other) {
            *slot = binary;
        } else if (other->path == binary->path) {
            other->name = text_format(arena, "%s (%s)", path_base(other->path), other->arch);
            binary->name = text_format(arena, "%s (%s)", path_base(binary->path), binary->arch);
        } else {
            other->name = other->path;
            binary->name = binary->path;
        }
    }
}

bool binaries_read(Arena *arena, Strings paths, Binaries *binaries, Diags *diags)
{
    Map seen = {0};
    while (paths.count) {
        GivenFiles inputs = new_inputs(arena, paths, &seen);
        Tasks tasks = {inputs.count, read_input, inputs.items, .label = "Reading symbols"};
        if (!parallel_run(arena, tasks, diags))
            return false;
        paths = (Strings){0};
        EACH_REF (input, inputs) {
            vec_append(arena, binaries, input->binaries);
            vec_append(arena, &paths, input->named);
        }
    }
    make_names_distinct(arena, *binaries);
    return true;
}

Binary *binary_read_library(Arena *arena, const char *path, const Binary *user, Diags *diags)
{
    Bytes bytes;
    Objects objects = {0};
    ReadOptions options = {.symbols_only = true, .arch = user->arch, .borrows = true};
    if (file_map(arena, path, &bytes, NULL) && object_detect(bytes)) {
        Strings slices = object_slices(arena, bytes);
        if (!slices.count || strings_contain(slices, user->arch))
            object_parse(arena, path, bytes, options, &objects, diags);
    }
    Binary *library = make_binary(arena, path, objects);
    return library->image && binary_is_compatible(library, user) ? library : NULL;
}

bool binary_is_compatible(const Binary *a, const Binary *b)
{
    return a->format == b->format && text_equal(a->arch, b->arch);
}

static void index_export(Arena *arena, Binary *binary, const char *name, const Symbol *symbol)
{
    void **slot = map_slot(arena, &binary->exports, name);
    VersionedExport *export = NEW(arena, VersionedExport);
    *export = (VersionedExport){symbol, *slot};
    *slot = export;
}

const VersionedExport *binary_exports(Arena *arena, Binary *binary, const char *name)
{
    if (!binary->has_index && !binary->image->parts.count) {
        binary->has_index = true;
        map_reserve(arena, &binary->exports, binary->image->symbols.count);
        EACH_REF (symbol, binary->image->symbols) {
            if (!(symbol->flags & SYMBOL_EXPORTED))
                continue;
            index_export(arena, binary, symbol->name, symbol);
            if (symbol->ordinal && symbol->name[0] != '#')
                index_export(arena, binary, text_format(arena, "#%u", symbol->ordinal), symbol);
        }
    }
    return map_get(&binary->exports, name);
}

bool binary_is_own_export(const Symbol *symbol)
{
    return (symbol->flags & (SYMBOL_EXPORTED | SYMBOL_SYNTHETIC)) == SYMBOL_EXPORTED &&
           !text_starts(symbol->name, ANCHOR_PREFIX);
}

size_t binary_count_exports(const Binary *binary)
{
    size_t count = 0;
    EACH_REF (symbol, binary->image->symbols)
        count += format_rules(binary->format)->export_limit ? (symbol->flags & SYMBOL_EXPORTED) != 0
                                                            : binary_is_own_export(symbol);
    return count;
}

// That takes a second, fuller reading.
bool binary_hides(Arena *arena, Binary *binary, const char *name)
{
    if (!binary->hidden) {
        binary->hidden = NEW(arena, Map);
        Objects objects = {0};
        if (object_read_with(arena, binary->path, (ReadOptions){.arch = binary->arch}, &objects,
                             &(Diags){.arena = arena}))
            EACH (hidden, objects.items->unexported)
                map_add(arena, binary->hidden, hidden);
    }
    return map_get(binary->hidden, name) != NULL;
}
