#include "manifest/outside_libraries.h"

#include "base/path.h"
#include "loader/load.h"
#include "loader/soname.h"
#include "manifest/link_words.h"
#include "manifest/outside.h"
#include "manifest/run_paths.h"
#include "model/library_search.h"
#include "model/runtime_library.h"
#include "obj/object.h"

// For a linker that cannot search for a file by its whole name.
static const char *find_file(Arena *arena, const Spec *spec, Strings folders, const char *name)
{
    LinkLine line = {.search_folders = folders};
    LibrarySearch search =
        library_search_start(arena, model_rules(spec->model), &line, spec->model->build_dir);
    LinkArgument input = {ARGUMENT_LIBRARY, .value = text_concat(arena, ":", name)};
    const char *path = library_search_find(&search, &input, NULL);
    return path ? file_normal_path(arena, path) : name;
}

void outside_libraries_add(Arena *arena, const Spec *spec, Strings folders, const char *library,
                           Strings *words)
{
    bool is_file =
        platform_names_library(library) && !text_ends(library, ".dll"); // -lx.dll is libx.dll.a
    Strings form =
        toolchain_words(&spec->toolchain, is_file ? "link.library_file" : "link.library");
    if (library[0] == '-' || path_is_absolute(library))
        vec_push(arena, words, library);
    else if (form.count)
        toolchain_fill(arena, words, form, library);
    else
        vec_push(arena, words, find_file(arena, spec, folders, library));
}

typedef struct {
    const char *soname; // "" if it has none; NULL unless it is a shared ELF library
    bool registers;
    Strings unguided; // the libraries that it needs, unless a run path leads to them
} Traits;

static Traits traits_of(OutsideLibraries *libraries, const char *path)
{
    Traits **traits = (Traits **)map_slot(libraries->arena, &libraries->traits, path);
    if (*traits)
        return **traits;
    *traits = NEW(libraries->arena, Traits);
    Arena scratch = {0};
    Objects objects = text_ends(path, ".a") ? (Objects){0} : object_try_read(&scratch, path);
    const Object *library = objects.count == 1 ? objects.items : NULL;
    if (library && library->kind == OBJECT_SHARED && library->format == FORMAT_ELF) {
        **traits = (Traits){text_copy(libraries->arena, library->soname ? library->soname : ""),
                            .registers = library->has_initializer || library->has_finalizer};
        const char *loaded = path_join(&scratch, path_folder(&scratch, path), (*traits)->soname);
        bool is_guided = library->search_path.count && file_exists(loaded); // see supply_soname
        for (size_t i = 0; !is_guided && i < library->needed.count; i++)
            vec_push(libraries->arena, &(*traits)->unguided,
                     text_copy(libraries->arena, library->needed.items[i]));
    }
    arena_free(&scratch);
    return **traits;
}

static bool is_vendored(const Model *model, const char *path)
{
    return path_below(model->source_dir, path) && !path_below(model->build_dir, path);
}

Strings outside_libraries_words(OutsideLibraries *libraries, Usages usages, Strings flags)
{
    Arena *arena = libraries->arena;
    const Spec *spec = libraries->spec;
    Strings words = {0}, folders = {0};
    if (!toolchain_word(&spec->toolchain, "link.library_file")) {
        Strings command = {0};
        vec_append(arena, &command, flags);
        EACH (usage, usages)
            vec_append(arena, &command, usage->links);
        folders = link_line_parse(arena, command, spec->model->build_dir).search_folders;
    }
    EACH (usage, usages) {
        EACH (library, usage->links) {
            // An image would record the whole path of a library that has no name of its own.
            if (is_vendored(spec->model, library) &&
                text_equal(traits_of(libraries, library).soname, "")) {
                vec_push(arena, &words, text_concat(arena, "-L", path_folder(arena, library)));
                library = text_concat(arena, "-l:", path_base(library));
            }
            outside_libraries_add(arena, spec, folders, library, &words);
        }
        EACH_REF (package, usage->packages)
            vec_append(arena, &words, package->libs);
    }
    return words;
}

// An image's run path does not serve the libraries that it loads. So the image itself must load
// those that they need from its folders. Returns their paths.
static Strings find_companions(OutsideLibraries *libraries, Strings linked)
{
    Arena *arena = libraries->arena;
    Strings system = toolchain_words(&libraries->spec->toolchain, "library_path");
    Strings folders = {0}, users = {0}, companions = {0};
    EACH (path, linked) {
        if (!strings_contain(system, path_folder(arena, path))) {
            strings_add(arena, &folders, path_folder(arena, path));
            vec_push(arena, &users, path);
        }
    }
    for (size_t i = 0; i < users.count; i++) {
        Traits traits = traits_of(libraries, users.items[i]);
        EACH (name, traits.unguided) {
            const char *path = find_file(arena, libraries->spec, folders, name);
            if (path != name && !runtime_library_kind(name) && !strings_contain(companions, path)) {
                vec_push(arena, &companions, path);
                vec_push(arena, &users, path);
            }
        }
    }
    return companions;
}

// cleave passes --as-needed unasked, so it must keep the libraries that the flag would wrongly
// drop.
void outside_libraries_keep(OutsideLibraries *libraries, Strings flags, Strings *words)
{
    Arena *arena = libraries->arena;
    if (!words->count || !model_rules(libraries->spec->model)->has_flat_namespace ||
        vec_any(*words, word, strstr(word, "as-needed")))
        return;
    Strings command = {0}, kept = {0};
    vec_append(arena, &command, flags);
    vec_append(arena, &command, *words);
    const OutsideFiles *files =
        outside_find(arena, libraries->spec, &libraries->outside_files, command);
    Strings companions = find_companions(libraries, files->libraries);
    Map wanted = {0};
    for (size_t i = 0; i < files->libraries.count; i++) {
        const char *path = files->libraries.items[i], *word = files->words.items[i];
        if (runtime_library_kind(path) || !strings_contain(*words, word) ||
            !(text_starts(word, "-l") || path_is_absolute(word)))
            continue;
        size_t count = companions.count;
        vec_filter(&companions, companion,
                   !text_equal(file_real_path(arena, companion), file_real_path(arena, path)));
        if (companions.count < count || traits_of(libraries, path).registers)
            map_add(arena, &wanted, word);
    }
    LinkWords line = {arena, libraries->spec, &kept};
    EACH (word, *words) {
        bool is_value = kept.count && text_equal(vec_last(kept), "-Xlinker");
        if (map_get(&wanted, word) && !is_value)
            link_words_add(&line, "link.kept_library", word);
        else
            vec_push(arena, &kept, word);
    }
    EACH (path, companions) {
        vec_push(arena, &kept, text_concat(arena, "-L", path_folder(arena, path)));
        link_words_add(&line, "link.kept_library", text_concat(arena, "-l:", path_base(path)));
    }
    *words = kept;
}

static Usages all_usages(Arena *arena, const Spec *spec)
{
    Usages usages = {0};
    vec_append(arena, &usages, spec->projects);
    EACH (target, spec->targets) {
        vec_push(arena, &usages, &target->own);
        vec_push(arena, &usages, &target->shared);
    }
    EACH (part, spec->parts)
        vec_push(arena, &usages, &part->usage);
    return usages;
}

Map outside_libraries_loaded(Arena *arena, Spec *spec)
{
    Arena scratch = {0};
    Diags ignored = {.arena = &scratch};
    OutsideLibraries libraries = {.arena = arena, .spec = spec};
    Usages usages = all_usages(&scratch, spec);
    Strings command = {0}, paths = {0};
    vec_push(arena, &command, "cc");
    vec_append(arena, &command, settings_words(arena, spec->settings->variables, "LDFLAGS"));
    EACH (usage, usages)
        vec_append(arena, &command, usage->link_flags);
    vec_append(arena, &command, outside_libraries_words(&libraries, usages, command));
    const OutsideFiles *files = outside_find(arena, spec, &libraries.outside_files, command);
    EACH (path, files->libraries)
        if (!text_ends(path, ".a") && !runtime_library_kind(path))
            vec_push(&scratch, &paths, path);

    Map names = {0};
    EACH (path, files->libraries)
        map_add(arena, &names, path_base(path));
    Binaries given = {0};
    binaries_read(&scratch, paths, &given, &ignored);
    LibraryFinder finder =
        given.count ? finder_open(&scratch, given, &ignored) : (LibraryFinder){0};
    EACH (binary, finder.given) {
        if (!binary->image)
            continue;
        const Load *load = load_simulate(&finder, binary);
        EACH (loaded, load->order) {
            const char *soname = loaded->binary->image->soname;
            map_add(arena, &names,
                    text_copy(arena, soname ? soname : path_base(loaded->binary->path)));
        }
    }
    arena_free(&scratch);
    return names;
}

bool outside_libraries_has_runtime(Arena *arena, const Spec *spec, const char *file)
{
    return runtime_library_kind(file) && strstr(file, ".so.") &&
           find_file(arena, spec, toolchain_words(&spec->toolchain, "library_path"), file) != file;
}

// A library may have come without the link that bears its soname. The build folder then has one.
static void supply_soname(OutsideLibraries *libraries, Image *image, const char *library)
{
    Arena *arena = libraries->arena;
    Spec *spec = libraries->spec;
    const char *soname = traits_of(libraries, library).soname;
    Strings system = toolchain_words(&spec->toolchain, "library_path");
    if (!soname || !soname_is_lost(arena, library, soname) ||
        find_file(arena, spec, system, soname) != soname)
        return;
    if (!is_vendored(spec->model, library)) {
        if (!soname_is_sought_here(arena, spec->model, image))
            return;
        strings_add(arena, &spec_image(spec, image)->supplied, soname);
    }
    const char *links = run_paths_vendor_link(arena, library);
    if (!vec_any(spec->vendor_links, link, text_equal(link.target, library)))
        vec_push(arena, &spec->vendor_links,
                 (VendorLink){path_join(arena, links, soname), library});
    const char *from = model_build_path(arena, spec->model, path_folder(arena, image->file));
    const char *way = path_relative(arena, from, model_build_path(arena, spec->model, links));
    link_words_add(&(LinkWords){arena, spec, &spec_image(spec, image)->after},
                   "link.rpath_relative", way);
    link_words_add(&(LinkWords){arena, spec, &image->link_command}, "link.rpath_relative", way);
}

void outside_libraries_find(OutsideLibraries *libraries, Image *image)
{
    ImageSpec *linked = spec_image(libraries->spec, image);
    const OutsideFiles *files = outside_find(libraries->arena, libraries->spec,
                                             &libraries->outside_files, image->link_command);
    linked->generated_inputs = files->generated;
    linked->outside_state = files->state;
    EACH (library, files->libraries) {
        if (is_vendored(libraries->spec->model, library))
            vec_push(libraries->arena, &linked->vendored, library);
        if (!path_below(libraries->spec->model->build_dir, library) &&
            !runtime_library_kind(library))
            supply_soname(libraries, image, library);
    }
}
