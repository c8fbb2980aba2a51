#include "install/interface.h"

#include "base/path.h"
#include "install/headers.h"
#include "install/products.h"
#include "manifest/declaration.h"
#include "manifest/link.h"
#include "manifest/names.h"

typedef struct {
    Arena *arena;
    const Spec *spec;
    Contents *contents;
    Interface *interface;
    Map libraries, packages; // those already taken
} Gatherer;

static const char *installed(const Gatherer *gatherer, const char *file)
{
    Arena *arena = gatherer->arena;
    return flags_below_prefix(
        arena, products_path(arena, gatherer->spec, gatherer->interface->library, file));
}

static void add_words(const Gatherer *gatherer, Strings *words, const char *key, const char *value)
{
    toolchain_fill(gatherer->arena, words, toolchain_words(&gatherer->spec->toolchain, key), value);
}

const char *interface_name(Arena *arena, const char *name)
{
    return text_restrict(arena, name, "_.+-");
}

const char *interface_pkg_config(Arena *arena, const Spec *spec, const Target *library)
{
    const char *given = spec_target(spec, library)->names.pkg_config;
    return given ? given : interface_name(arena, library->name);
}

static const char *qualified(Arena *arena, const Spec *spec, const char *name)
{
    if (name && text_starts(name, "::"))
        return text_after(name, "::");
    return !name || strstr(name, "::")
               ? name
               : text_format(arena, "%s::%s", interface_name(arena, spec->model->name), name);
}

const char *interface_cmake_name(Arena *arena, const Spec *spec, const Target *library)
{
    const char *given = spec_target(spec, library)->names.cmake_name;
    return qualified(arena, spec, given ? given : interface_name(arena, library->name));
}

const char *interface_package_text(Arena *arena, const Package *package)
{
    return package->version ? text_format(arena, "%s %s", package->name, package->version)
                            : package->name;
}

static void add_own_link(const Gatherer *gatherer, const char *key, const char *value)
{
    Strings words = {0};
    add_words(gatherer, &words, key, value);
    if (words.count)
        vec_push(gatherer->arena, &gatherer->interface->own_links, words);
}

static void add_own_file(const Gatherer *gatherer, const char *key, const char *file)
{
    add_own_link(gatherer, key, installed(gatherer, file));
}

static void add_shared_files(const Gatherer *gatherer, const Target *library)
{
    Arena *arena = gatherer->arena;
    const Spec *spec = gatherer->spec;
    const TargetSpec *declared = spec_target(spec, library);
    add_own_file(gatherer, declared->keeps ? "link.kept_library" : "link.input",
                 declared->link_file);
    Strings files = library->umbrella ? link_umbrella_inputs(arena, spec, library) : (Strings){0};
    for (size_t i = 1; i < files.count; i++)
        add_own_file(gatherer, "link.input", files.items[i]);
    if (declared->anchor)
        add_own_link(gatherer, "link.need_anchor", declared->anchor);
}

static void add_archive(const Gatherer *gatherer, const char *archive)
{
    Interface *interface = gatherer->interface;
    interface->file = interface->link_file = installed(gatherer, archive);
    bool is_kept = vec_any(interface->library->images, image, image->keep);
    add_own_file(gatherer, is_kept ? "link.whole_archive" : "link.input", archive);
}

static void add_own_links(const Gatherer *gatherer)
{
    Interface *interface = gatherer->interface;
    const Target *library = interface->library;
    const TargetSpec *declared = spec_target(gatherer->spec, library);
    Images images = library->images;
    interface->file =
        installed(gatherer, library->umbrella ? library->umbrella : images.items[0]->file);
    interface->link_file = installed(gatherer, declared->link_file);

    if (vec_any(declared->facades, facade, facade.kind == FACADE_SCRIPT))
        add_own_file(gatherer, "link.input", declared->link_file);
    else
        add_shared_files(gatherer, library);
}

static void add_part_links(const Gatherer *gatherer, const Part *part)
{
    const PartSpec *declared = spec_part(gatherer->spec, part);
    gatherer->interface->file = installed(gatherer, part->loaded_file);
    gatherer->interface->link_file = installed(gatherer, declared->link_file);
    gatherer->interface->link_name = declared->names.link_name;
    add_own_file(gatherer, declared->keep ? "link.kept_library" : "link.input",
                 declared->link_file);
}

static void add_outside_link(const Gatherer *gatherer, const Target *owner, const char *link)
{
    flags_add_library(gatherer->contents, gatherer->spec, owner, link,
                      &gatherer->interface->outside_links);
}

static void add_compile_settings(const Gatherer *gatherer, const Target *owner, const Usage *usage)
{
    Arena *arena = gatherer->arena;
    Interface *interface = gatherer->interface;
    EACH (declared, usage->include_dirs) {
        const char *folder = headers_include_folder(arena, gatherer->spec, owner, declared);
        if (folder && !path_is_absolute(folder))
            folder = flags_below_prefix(arena, folder);
        if (folder)
            strings_add(arena, &interface->include_dirs, folder);
    }
    vec_append(arena, &interface->defines, usage->defines);
    flags_add_compiling(gatherer->contents, gatherer->spec, owner, usage->flags, &interface->flags);
    for (Language language = 0; language < LANGUAGE_COUNT; language++)
        flags_add_compiling(gatherer->contents, gatherer->spec, owner,
                            usage->language_flags[language], &interface->language_flags[language]);
}

static void take(Gatherer *gatherer, const Target *owner, const Usage *usage, bool link_only);

// A library that is not installed has no package to refer to, so its settings are passed on here.
static void take_dependency(Gatherer *gatherer, const Target *library, bool link_only)
{
    if (!map_add(gatherer->arena, &gatherer->libraries, library->name))
        return;
    if (products_are_installed(gatherer->spec, library))
        vec_push(gatherer->arena, &gatherer->interface->libraries,
                 (Requirement){library, NULL, link_only});
    else
        take(gatherer, library, &spec_target(gatherer->spec, library)->shared, link_only);
    if (library->kind == KIND_STATIC && !products_are_installed(gatherer->spec, library))
        declaration_warning(gatherer->contents->diags, declaration_of_target(library), "install",
                            "'%s' is not installed, but consumers of '%s' may need to link it",
                            library->name, gatherer->interface->library->name);
}

static void take(Gatherer *gatherer, const Target *owner, const Usage *usage, bool link_only)
{
    Interface *interface = gatherer->interface;
    if (!link_only)
        add_compile_settings(gatherer, owner, usage);
    flags_add_linking(gatherer->contents, gatherer->spec, owner, usage->link_flags,
                      &interface->link_flags, &interface->outside_links);
    EACH (link, usage->links)
        add_outside_link(gatherer, owner, link);
    EACH_REF (package, usage->packages)
        if (map_add(gatherer->arena, &gatherer->packages, package->name))
            vec_push(gatherer->arena, &interface->packages,
                     (Requirement){NULL, package, link_only});
    EACH (dependency, usage->deps)
        take_dependency(gatherer, dependency.target, link_only);
}

// What a C++ driver would add, for a consumer that links with a C one. MSVC's objects ask for it.
static void add_cxx_runtime(const Gatherer *gatherer)
{
    const char *runtime = model_rules(gatherer->spec->model)->cxx_runtime;
    if (!runtime)
        return;
    EACH (image, gatherer->interface->library->images)
        EACH_REF (source, image->sources)
            if (source->compile && strings_contain(source->compile->flags, "-stdlib=libc++"))
                runtime = "c++";
    add_outside_link(gatherer, gatherer->interface->library, runtime);
    add_outside_link(gatherer, gatherer->interface->library, "m");
}

// In a library of both kinds, options and files for the linker itself shape the shared one: a
// version script, -Bsymbolic, a .def. Those for the driver, such as -pthread and -L, serve the
// archive too.
static Usage for_archive(const Gatherer *gatherer, Usage usage)
{
    if (gatherer->interface->library->kind == KIND_STATIC)
        return usage;
    LinkLine line =
        link_line_parse_flags(gatherer->arena, usage.link_flags, gatherer->spec->model->build_dir);
    usage.link_flags = (Strings){0};
    EACH (flag, line.arguments)
        if (!flag.is_passed_on && flag.kind != ARGUMENT_DEF_FILE &&
            (flag.kind != ARGUMENT_FILE || platform_names_library(flag.value)))
            vec_append(gatherer->arena, &usage.link_flags, flag.words);
    return usage;
}

// An archive is not linked until a consumer links it, with all that it would have been linked with.
static void take_private_links(Gatherer *gatherer, const bool *languages)
{
    const Target *library = gatherer->interface->library;
    Usage own = for_archive(gatherer, spec_target(gatherer->spec, library)->own);
    take(gatherer, library, &own, true);
    EACH (part, library->parts) {
        own = for_archive(gatherer, spec_part(gatherer->spec, part)->usage);
        take(gatherer, library, &own, true);
    }
    Usage project = *spec_target(gatherer->spec, library)->project;
    project.link_flags = (Strings){0}; // a policy for this project's own images
    take(gatherer, library, &project, true);
    if (languages[LANGUAGE_CUDA])
        add_words(gatherer, &gatherer->interface->outside_links, "link.cuda", NULL);
    if (languages[LANGUAGE_HIP])
        add_words(gatherer, &gatherer->interface->outside_links, "link.hip", NULL);
    if (gatherer->interface->language == LANGUAGE_CXX)
        add_cxx_runtime(gatherer);
}

// Of the library's `archive` if that is given, or else of its shared `part`, or else of all of it.
static Interface gather(Contents *contents, const Spec *spec, const Target *library,
                        const Part *part, const char *archive)
{
    Arena *arena = contents->arena;
    const TargetSpec *declared = spec_target(spec, library);
    const bool *languages = declared->languages;
    bool is_cxx = languages[LANGUAGE_CXX] || languages[LANGUAGE_CUDA] || languages[LANGUAGE_HIP];

    Interface interface = {.library = library,
                           .pkg_config = interface_pkg_config(arena, spec, library),
                           .cmake_name = interface_cmake_name(arena, spec, library),
                           .description = declared->names.description,
                           .link_name = declared->names.link_name,
                           .is_static = archive != NULL,
                           .language = is_cxx ? LANGUAGE_CXX : LANGUAGE_C};
    Gatherer gatherer = {
        .arena = arena, .spec = spec, .contents = contents, .interface = &interface};
    map_add(arena, &gatherer.libraries, library->name);
    vec_push(arena, &interface.include_dirs, flags_below_prefix(arena, spec->folders.include));
    if (archive)
        add_archive(&gatherer, archive);
    else if (part)
        add_part_links(&gatherer, part);
    else if (library->images.count)
        add_own_links(&gatherer);
    take(&gatherer, library, &declared->shared, false);
    if (archive)
        take_private_links(&gatherer, languages);
    return interface;
}

static const Interface *gather_twin(Contents *contents, const Spec *spec, const Target *library)
{
    Arena *arena = contents->arena;
    const char *archive = spec_target(spec, library)->archive;
    if (!archive)
        return NULL;
    Interface *twin = NEW(arena, Interface);
    *twin = gather(contents, spec, library, NULL, archive);
    twin->cmake_name = text_concat(arena, twin->cmake_name, INTERFACE_STATIC_ENDING);
    if (model_rules(spec->model)->needs_dllimport && library->api.header)
        vec_push(arena, &twin->defines,
                 text_concat(arena, api_macro_stem(arena, library->name), "_NO_EXPORT"));
    return twin;
}

Interface interface_of(Contents *contents, const Spec *spec, const Target *library)
{
    const char *archive =
        library->kind == KIND_STATIC ? spec_target(spec, library)->link_file : NULL;
    Interface interface = gather(contents, spec, library, NULL, archive);
    interface.archive = gather_twin(contents, spec, library);
    return interface;
}

Interface interface_of_part(Contents *contents, const Spec *spec, const Part *part)
{
    const PartSpec *declared = spec_part(spec, part);
    Interface interface = declared->link_file ? gather(contents, spec, part->target, part, NULL)
                                              : interface_of(contents, spec, part->target);
    interface.pkg_config = declared->names.pkg_config;
    interface.description = declared->names.description;
    interface.cmake_name = qualified(contents->arena, spec, declared->names.cmake_name);
    return interface;
}
