#include "abi/binaries.h"

#include "abi/abi_file.h"
#include "abi/traits.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/path.h"
#include "loader/finder.h"
#include "model/part_file.h"
#include "model/runtime_library.h"
#include "obj/cxx_name.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    Abi *abi;
    bool is_new;
    bool in_folder;    // so a file that is no shared library is passed over, and is not an error
    bool outside;      // now reading a dependency, not a part
    Map seen;          // a set of real paths
    Map parts;         // a set: the names by which the umbrellas so far load their parts
    Map private_files; // a set: the files that programs do not record, such as parts
    Map member_at;     // by real path: the name of the library there
    Map offered;       // if one DLL was named, the set of its exports: all that programs can reach
    LinkedLibraries libraries;
} AbiCollector;

static bool add_files(AbiCollector *collector, Strings paths);

static bool is_dylib_release(const char *ending)
{
    return text_equal(ending + strspn(ending, ".0123456789"), "dylib");
}

// libx.so.1.2 and libx.1.dylib are both libx, so that a new release is still the same library.
static const char *library_name(Arena *arena, const char *file)
{
    const char *base = path_base(file);
    size_t length = strlen(base);
    for (const char *dot = strchr(base, '.'); dot; dot = strchr(dot + 1, '.')) {
        if (text_equal(dot, ".so") || text_starts(dot, ".so.") || !strchr(dot + 1, '.') ||
            is_dylib_release(dot)) {
            length = (size_t)(dot - base);
            break;
        }
    }
    return length ? text_slice(arena, base, length) : base;
}

// Skips a forwarded export if its target DLL is in the set; that DLL reports it.
static bool is_reported_elsewhere(AbiCollector *collector, const Object *library,
                                  const Symbol *symbol, Strings *parts)
{
    if (!symbol->library || (symbol->renamed && !text_equal(symbol->renamed, symbol->name)))
        return false;
    if (strings_contain(*parts, symbol->library))
        return true;
    if (!finder_find_near(collector->arena, library, symbol->library))
        return false;
    vec_push(collector->arena, parts, symbol->library);
    return true;
}

// Appends to `parts` the DLLs that exports are forwarded to. Returns how many are its own.
static size_t add_exports(AbiCollector *collector, const Object *library, AbiLibrary *member,
                          Strings *parts)
{
    Arena *arena = collector->arena;
    size_t before = collector->abi->exports.count;
    bool is_dll = format_rules(library->format)->has_import_libraries;
    Map *forwards = is_dll ? NEW(arena, Map) : NULL;
    member->forwards = forwards;
    EACH (symbol, library->symbols) {
        if (!(symbol.flags & SYMBOL_EXPORTED) || library->parts.count)
            continue;
        if (is_dll && !collector->in_folder && !collector->abi->members.count)
            map_add(arena, &collector->offered, symbol.name);
        // A DLL does not mark copies, but a template's name gives it away.
        if (is_dll && cxx_name_is_instance(symbol.name))
            symbol.binding = BINDING_WEAK;
        if (!is_dll || !is_reported_elsewhere(collector, library, &symbol, parts))
            abi_add(arena, collector->abi, &symbol, symbol.version, member->name, NULL);
        else
            map_add(arena, forwards, symbol.name);
    }
    for (size_t i = before; i < collector->abi->exports.count; i++)
        collector->abi->exports.items[i].release = member->release;
    Withheld *withheld = NEW(arena, Withheld);
    *withheld =
        (Withheld){.library = member->name, .repair = "add the export macro to the declaration"};
    EACH (symbol, library->unexported)
        map_put(arena, &collector->abi->withheld, symbol, withheld);
    return collector->abi->exports.count - before;
}

// Without an old part nothing could be said of its exports. A new one's are simply gone.
static bool miss_part(const AbiCollector *collector, const Object *umbrella, const char *part)
{
    if (collector->in_folder || collector->outside)
        return true;
    const char *fault = text_format(collector->arena,
                                    "it has no exports of its own, and %s is not beside it", part);
    if (!collector->is_new)
        return diag_error(collector->diags, IN_FILE(umbrella->path), "%s", fault);
    diag_warning(collector->diags, IN_FILE(umbrella->path), "%s", fault);
    return true;
}

// An install leaves libx.so.2.0 behind, but nothing loads it once libx.so.2 leads to libx.so.2.1.
static bool is_superseded(Arena *arena, const Object *library)
{
    if (!library->soname ||
        !text_equal(library_name(arena, library->soname), library_name(arena, library->path)))
        return false;
    const char *real = file_real_path(arena, library->path);
    const char *loaded = file_real_path(
        arena, path_join(arena, path_folder(arena, library->path), path_base(library->soname)));
    return loaded && !text_equal(loaded, real);
}

// Programs record an umbrella, and not its parts. In a merged library it is the other way round:
// each marked part is an umbrella over the one file, to which -lPART leads.
static void note_private_files(AbiCollector *collector, const Object *umbrella, const char *file,
                               Strings exporters)
{
    Arena *arena = collector->arena;
    Strings parts = {0};
    vec_append(arena, &parts, exporters);
    // A DLL that exports nothing is only imported.
    EACH (needed, umbrella->needed)
        if (format_rules(umbrella->format)->has_import_libraries &&
            runtime_library_kind(needed) < RUNTIME_STANDARD)
            strings_add(arena, &parts, needed);
    const char *linked =
        path_join(arena, path_folder(arena, umbrella->path), abi_link_name(arena, file));
    if (parts.count == 1 &&
        !text_equal(file_real_path(arena, linked), file_real_path(arena, umbrella->path)) &&
        strncmp(parts.items[0], file, part_file_stem_length(file) + 1) != 0)
        parts = (Strings){&file, 1, 0};
    EACH (part, parts)
        map_add(arena, &collector->private_files, path_base(part));
}

static bool add_library(AbiCollector *collector, const Object *library)
{
    Arena *arena = collector->arena;
    Abi *abi = collector->abi;
    if (collector->in_folder && is_superseded(arena, library)) {
        map_put(arena, &abi->loadable, path_base(library->path),
                (void *)library_name(arena, library->path));
        return true;
    }
    const char *platform = abi_platform(arena, library->format, library->arch);
    if (abi->platform && !text_equal(abi->platform, platform))
        return diag_error(collector->diags, IN_FILE(library->path),
                          "this library is for %s, and those beside it are for %s", platform,
                          abi->platform);
    abi->platform = platform;

    const char *file = path_base(library->soname ? library->soname : library->path);
    AbiLibrary member = {.name = library_name(arena, file), .is_outside = collector->outside};
    member.release = file + strlen(member.name);
    Strings parts = {0}, paths = {0};
    size_t first_export = abi->exports.count;
    bool is_umbrella =
        add_exports(collector, library, &member, &parts) == 0 && !library->is_automatic;
    member.is_umbrella = is_umbrella;
    member.versions = library->versions;
    map_put(arena, &collector->member_at, file_real_path(arena, library->path),
            (void *)member.name);
    member.shows_withheld = library->unexported.count || is_umbrella;
    vec_append(arena, &parts, library->reexported);
    // What else an umbrella needs, its parts need too.
    Strings needed = library->parts.count ? library->parts : library->needed;
    bool is_flat = format_rules(library->format)->has_flat_namespace;
    if (is_flat)
        vec_append(arena, &parts, needed);
    if (is_umbrella)
        vec_append(arena, &parts, library->lazy_parts);

    if (is_umbrella && (!is_flat || library->parts.count))
        note_private_files(collector, library, file, parts);
    // A file with no soname may have been renamed just to be compared.
    if (collector->in_folder || (library->soname && !abi->members.count))
        vec_push(arena, &abi->loaded_names, (LoadedName){member.name, file});
    map_put(arena, &abi->loadable, file, (void *)member.name);

    bool is_part = !is_flat || is_umbrella;
    EACH (part, parts) {
        const char *name = library_name(arena, part);
        if (runtime_library_kind(part) >= RUNTIME_STANDARD)
            continue;
        vec_push(arena, &member.loads, name);
        const char *path = finder_find_near(arena, library, part);
        if (is_umbrella)
            map_add(arena, &collector->parts, part);
        bool is_sibling = !is_umbrella && map_get(&collector->parts, part);
        if (path && !is_sibling && (is_part || collector->is_new))
            vec_push(arena, &paths, path);
        else if (!path && is_umbrella && !miss_part(collector, library, part))
            return false;
    }
    vec_push(arena, &abi->members, member);
    if (is_flat)
        vec_push(arena, &collector->libraries,
                 (LinkedLibrary){*library, member.name, first_export, abi->exports.count});
    collector->outside = member.is_outside || (!is_part && !collector->in_folder);
    bool added = add_files(collector, paths);
    collector->outside = member.is_outside;
    return added;
}

static bool add_script(AbiCollector *collector, const char *path, Bytes text)
{
    ScriptFiles files = {0};
    if (!binary_follow_script(collector->arena, path, text, &files))
        return diag_error(collector->diags, IN_FILE(path), "not a shared library");
    vec_append(collector->arena, &files.libraries, files.elsewhere);
    return collector->in_folder || add_files(collector, files.libraries);
}

static bool add_file(AbiCollector *collector, const char *path)
{
    Arena *arena = collector->arena;
    const char *real = file_real_path(arena, path);
    if (real && !map_add(arena, &collector->seen, real))
        return true;
    Bytes bytes;
    if (!file_map(arena, path, &bytes, collector->diags))
        return false;
    if (!object_detect(bytes))
        return add_script(collector, path, bytes);
    Objects objects = {0};
    if (!object_parse(arena, path, bytes, (ReadOptions){0}, &objects, collector->diags))
        return false;
    if (objects.count == 1 && objects.items[0].kind == OBJECT_SHARED)
        return add_library(collector, &objects.items[0]);
    return collector->in_folder ||
           diag_error(collector->diags, IN_FILE(path),
                      "not a shared library: it is an executable, an object or an archive");
}

static bool add_files(AbiCollector *collector, Strings paths)
{
    return !vec_any(paths, path, !add_file(collector, path));
}

static bool is_named_as_library(const char *name)
{
    const char *version = strstr(name, ".so.");
    if (version && !version[strlen(".so.") + strspn(version + strlen(".so."), "0123456789.")])
        return true;
    const char *extension = path_extension(name);
    return strings_contain(STRINGS(".so", ".dylib", ".bundle", ".dll", ".DLL", ".pyd"), extension);
}

static bool list_libraries(AbiCollector *collector, const char *folder, Strings *paths)
{
    Folder listing = folder_list(collector->arena, folder, collector->diags);
    EACH (entry, listing.entries) {
        const char *path = path_join(collector->arena, folder, entry.name);
        if (entry.kind != ENTRY_FOLDER && is_named_as_library(entry.name))
            vec_push(collector->arena, paths, path);
        else if (entry.kind == ENTRY_FOLDER && !entry.is_link && entry.name[0] != '.' &&
                 !list_libraries(collector, path, paths))
            return false;
    }
    return !listing.error;
}

// Replaces each library's own dependencies with those at any depth.
static void close_loads(Arena *arena, Abi *abi)
{
    EACH_REF (member, abi->members) {
        for (size_t i = 0; i < member->loads.count; i++) {
            const AbiLibrary *loaded = abi_member(abi, member->loads.items[i], member->release);
            if (!loaded || loaded == member)
                continue;
            EACH (further, loaded->loads)
                strings_add(arena, &member->loads, further);
        }
    }
}

// Programs know nothing of an automatic part, which is named after its umbrella: what
// libx.core.so.1 exports, libx.so.1 does.
static void credit_umbrellas(Arena *arena, Abi *abi)
{
    Map umbrellas = {0}; // by a part's file name
    EACH_REF (umbrella, abi->members) {
        const char *file = text_concat(arena, umbrella->name, umbrella->release);
        size_t stem = part_file_stem_length(file);
        EACH (part, umbrella->loads)
            if (umbrella->is_umbrella && strncmp(part, file, stem + 1) == 0)
                map_put(arena, &umbrellas, text_concat(arena, part, file + stem), umbrella);
    }
    for (size_t i = 0; umbrellas.count && i < abi->exports.count; i++) {
        Export *export = &abi->exports.items[i];
        const AbiLibrary *umbrella =
            map_get(&umbrellas, text_concat(arena, export->library, export->release));
        if (umbrella) {
            export->library = umbrella->name;
            export->release = umbrella->release;
        }
    }
}

// An old name may be a link to the library, or a file of another name that leads to it. But an old
// release that is left beside it is what it is meant to replace.
static void add_neighbours(const AbiCollector *collector, const char *path)
{
    Arena *arena = collector->arena;
    const char *folder = path_folder(arena, path), *name = collector->abi->members.items[0].name;
    Folder listing = folder_list(arena, folder, NULL);
    EACH (entry, listing.entries) {
        const char *real = file_real_path(arena, path_join(arena, folder, entry.name));
        if (real && (map_get(&collector->member_at, real) ||
                     !text_equal(library_name(arena, entry.name), name)))
            map_put(arena, &collector->abi->loadable, entry.name, (void *)name);
    }
}

// A baseline's files say which release of each library it is of.
static bool read_baseline(Arena *arena, const char *path, Abi *abi, Diags *diags)
{
    if (!abi_file_read(arena, path, abi, diags))
        return false;
    Map releases = {0};
    EACH (name, abi->loaded_names) {
        map_put(arena, &releases, name.library,
                (void *)(name.file + strlen(library_name(arena, name.file))));
        map_put(arena, &abi->loadable, name.file, (void *)name.library);
        map_put(arena, &abi->loadable, abi_link_name(arena, name.file), (void *)name.library);
    }
    EACH_REF (export, abi->exports)
        export->release = map_get(&releases, export->library);
    return true;
}

bool abi_from_path(Arena *arena, const char *path, bool is_new, Abi *abi, Diags *diags)
{
    *abi = (Abi){0};
    AbiCollector collector = {.arena = arena,
                              .diags = diags,
                              .abi = abi,
                              .is_new = is_new,
                              .in_folder = file_is_folder(path)};
    Strings paths = {0};
    Bytes bytes;
    if (collector.in_folder ? !list_libraries(&collector, path, &paths)
                            : !file_map(arena, path, &bytes, diags))
        return false;
    if (!collector.in_folder) {
        if (!object_detect(bytes) && abi_file_detect(bytes))
            return read_baseline(arena, path, abi, diags);
        vec_push(arena, &paths, path);
    }
    strings_sort_unique(&paths);
    if (!add_files(&collector, paths))
        return false;
    if (!abi->members.count)
        return diag_error(diags, IN_FILE(path), "there are no shared libraries here");
    traits_add_linked(arena, abi, collector.libraries, is_new);
    abi->names_files = true;
    abi->is_family = collector.in_folder;
    EACH (library, paths) {
        void *member = map_get(&collector.member_at, file_real_path(arena, library));
        map_put(arena, &abi->aliases, library_name(arena, library), member);
        if (member)
            map_put(arena, &abi->loadable, path_base(library), member);
    }
    if (collector.in_folder)
        vec_filter(&abi->loaded_names, name, !map_get(&collector.private_files, name.file));
    else if (is_new)
        add_neighbours(&collector, path);
    if (collector.offered.count)
        vec_filter(&abi->exports, export, map_get(&collector.offered, export.name));
    credit_umbrellas(arena, abi);
    close_loads(arena, abi);
    abi_settle(arena, abi);
    return true;
}
