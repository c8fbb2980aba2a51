// A link line is: driver, mode, the user's flags, OBJECTS, the project's libraries, outside ones.
// The checker asks the driver about the same line without the project's own files.
#include "manifest/link.h"

#include "base/path.h"
#include "graph/driver.h"
#include "manifest/compile.h"
#include "manifest/declaration.h"
#include "manifest/internals.h"
#include "manifest/layout.h"
#include "manifest/outside.h"
#include "manifest/run_paths.h"
#include "manifest/usage.h"
#include "model/link_line.h"
#include "obj/object.h"

typedef struct {
    Arena *arena;
    const Spec *spec;
    Strings *words; // where the next ones go
} Line;

typedef struct {
    Arena *arena;
    Spec *spec;
    Diags *diags;
    Map outside_files; // for outside_find
    Map sonames;       // of outside libraries, by path; "" for none
} Planner;

static void add(const Line *line, const char *key, const char *value)
{
    toolchain_fill(line->arena, line->words, toolchain_words(&line->spec->toolchain, key), value);
}

static void add_words(const Line *line, Strings words)
{
    vec_append(line->arena, line->words, words);
}

const char *link_input(const Spec *spec, const Image *image)
{
    const ImageSpec *linked = spec_image(spec, image);
    const char *stand_in = linked->trampolines ? linked->trampolines : linked->import_library;
    return stand_in ? stand_in : image->file;
}

// Of the objects that the image's own target lists.
static void add_traits(const Spec *spec, const Image *image, ObjectTraits *traits)
{
    const TargetSpec *declared = spec_target(spec, image->target);
    EACH_REF (source, image->sources) {
        if (!source->compile) {
            traits->prebuilt |= source->position < declared->inputs.count;
            continue;
        }
        traits->languages[source->compile->language] = true;
        if (source->compile->language == LANGUAGE_CUDA && image->target->rdc)
            traits->rdc = source->compile;
    }
    // The host code of a CUDA library may call the runtime from a part that has no kernel.
    traits->languages[LANGUAGE_CUDA] |= declared->languages[LANGUAGE_CUDA];
}

static ObjectTraits own_traits(const Spec *spec, const Image *image)
{
    ObjectTraits own = {0};
    add_traits(spec, image, &own);
    const Target *library = internals_library(spec, image->target);
    for (size_t i = 0; library && i < library->images.count; i++)
        add_traits(spec, library->images.items[i], &own);
    return own;
}

// The image's own, and those of the archives that it links.
static ObjectTraits all_traits(const Spec *spec, const Image *image)
{
    const ObjectTraits *own = &spec_image(spec, image)->traits;
    ObjectTraits all = *own;
    EACH (link, image->links) {
        if (link.image->kind != KIND_STATIC)
            continue;
        const ObjectTraits *more = &spec_image(spec, link.image)->traits;
        for (Language language = 0; language < LANGUAGE_COUNT; language++)
            all.languages[language] |= more->languages[language];
        all.prebuilt |= more->prebuilt;
        if (more->rdc && !own->rdc)
            all.rdc = more->rdc;
    }
    return all;
}

static Language driver_language(const Spec *spec, const ObjectTraits *traits)
{
    const bool *has = traits->languages;
    bool may_be_cxx = traits->prebuilt && !toolchain_word(&spec->toolchain, "missing.cxx");
    return has[LANGUAGE_CXX] || has[LANGUAGE_CUDA] || has[LANGUAGE_HIP] || may_be_cxx ? LANGUAGE_CXX
                                                                                      : LANGUAGE_C;
}

// Returns whether the program is a compiler, which wants the compiler's flags too.
static bool add_driver(const Line *line, Language language)
{
    Strings linker = toolchain_words(&line->spec->toolchain, "programs.link");
    add_words(line, linker.count ? linker : toolchain_compiler(&line->spec->toolchain, language));
    add(line, "link.always", NULL);
    return linker.count == 0;
}

const char *link_load_file(Arena *arena, const char *library)
{
    return layout_private(arena, library, "interface" LAYOUT_LOAD_ENDING);
}

// An image, or an umbrella.
typedef struct {
    const char *name, *file, *anchor;
    bool keep;
} SharedLibrary;

static void add_shared_library(const Line *line, SharedLibrary library)
{
    if (toolchain_word(&line->spec->toolchain, "link.if_registering"))
        add(line, "link.if_registering", link_load_file(line->arena, library.name));
    add(line, library.keep ? "link.kept_library" : "link.input", library.file);
    if (library.keep && library.anchor)
        add(line, "link.need_anchor", library.anchor);
}

static void add_project_library(const Line *line, const Image *library)
{
    const char *file = link_input(line->spec, library);
    if (library->kind == KIND_STATIC) {
        add(line, "link.private_archive", path_base(file));
        add(line, library->keep ? "link.whole_archive" : "link.input", file);
    } else {
        const char *anchor = spec_image(line->spec, library)->anchor;
        add_shared_library(line, (SharedLibrary){library->name, file, anchor, library->keep});
    }
}

Strings link_umbrella_inputs(Arena *arena, const Spec *spec, const Target *library)
{
    Strings files = {0};
    vec_push(arena, &files, spec_target(spec, library)->umbrella_input);
    for (size_t i = library->images.count; model_rules(spec->model)->export_limit && i--;)
        vec_push(arena, &files, link_input(spec, library->images.items[i]));
    return files;
}

static void add_umbrella(const Line *line, const Target *library)
{
    Strings files = link_umbrella_inputs(line->arena, line->spec, library);
    const TargetSpec *declared = spec_target(line->spec, library);
    add_shared_library(
        line, (SharedLibrary){library->name, files.items[0], declared->anchor, declared->keeps});
    for (size_t i = 1; i < files.count; i++)
        add(line, "link.input", files.items[i]);
}

// An umbrella takes the place of the last of its parts, which comes after all that use any of them.
static void add_project_libraries(const Line *line, const Image *image)
{
    Map last = {0};
    EACH (link, image->links)
        if (link.by_umbrella)
            map_put(line->arena, &last, link.image->target->name, link.image);
    EACH (link, image->links) {
        if (!link.by_umbrella)
            add_project_library(line, link.image);
        else if (map_get(&last, link.image->target->name) == link.image)
            add_umbrella(line, link.image->target);
    }
}

// For a linker that cannot search for a file by its whole name.
static const char *find_file(Arena *arena, const Spec *spec, Strings folders, const char *name)
{
    EACH (folder, folders) {
        const char *path = path_join(arena, model_build_path(arena, spec->model, folder), name);
        if (file_exists(path))
            return path;
    }
    return name;
}

void link_add_library(Arena *arena, const Spec *spec, Strings folders, const char *library,
                      Strings *words)
{
    bool is_file =
        strstr(library, ".so.") ||
        strings_contain(STRINGS(".a", ".so", ".lib", ".dylib", ".tbd"), path_extension(library));
    Strings form =
        toolchain_words(&spec->toolchain, is_file ? "link.library_file" : "link.library");
    if (library[0] == '-' || path_is_absolute(library))
        vec_push(arena, words, library);
    else if (form.count)
        toolchain_fill(arena, words, form, library);
    else
        vec_push(arena, words, find_file(arena, spec, folders, library));
}

// "" for a shared library that has none, and NULL for any other file.
static const char *soname_of(Planner *planner, const char *path)
{
    const char **soname = (const char **)map_slot(planner->arena, &planner->sonames, path);
    if (*soname || text_ends(path, ".a"))
        return *soname;
    Arena scratch = {0};
    Objects objects = {0};
    object_read_with(&scratch, path, (ReadOptions){.symbols_only = true, .borrows = true}, &objects,
                     &(Diags){.arena = &scratch});
    if (objects.count == 1 && objects.items[0].kind == OBJECT_SHARED &&
        objects.items[0].format == FORMAT_ELF)
        *soname = text_copy(planner->arena, objects.items[0].soname ? objects.items[0].soname : "");
    arena_free(&scratch);
    return *soname;
}

static bool is_vendored(const Model *model, const char *path)
{
    return path_below(model->source_dir, path) && !path_below(model->build_dir, path);
}

// The words for `links` and packages. `flags` is the rest of the command.
static Strings outside_words(Planner *planner, Usages usages, Strings flags)
{
    Arena *arena = planner->arena;
    const Spec *spec = planner->spec;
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
            if (is_vendored(spec->model, library) && text_equal(soname_of(planner, library), "")) {
                vec_push(arena, &words, text_concat(arena, "-L", path_folder(arena, library)));
                library = text_concat(arena, "-l:", path_base(library));
            }
            link_add_library(arena, spec, folders, library, &words);
        }
        EACH_REF (package, usage->packages)
            vec_append(arena, &words, package->libs);
    }
    return words;
}

// Copies of the static runtime would each keep a last error and a list of kernels, so the marked
// parts of a library link the shared one.
static void add_gpu_runtimes(const Line *line, const Image *image, const ObjectTraits *traits)
{
    if (traits->rdc)
        add(line, "link.cuda_rdc", NULL);
    if (traits->languages[LANGUAGE_CUDA])
        add(line, image->target->images.count > 1 ? "link.cuda_shared" : "link.cuda", NULL);
    if (traits->languages[LANGUAGE_HIP])
        add(line, "link.hip", NULL);
}

// The linker refuses undefined symbols too, as a second check, unless some are expected. Clang
// leaves a sanitizer's runtime for the executable to bring.
static bool may_leave_undefined(const Spec *spec, const Image *image, Strings user_flags)
{
    EACH (flag, user_flags)
        if (text_starts(flag, "-fsanitize"))
            return true;
    EACH (suppression, spec->model->suppressions)
        if (strings_contain(
                STRINGS("unresolved-symbol", "undeclared-dependency", "dependency-cycle"),
                suppression.code))
            return true;
    return image->target->allow_undefined.count > 0;
}

// Without a flag that hides an archive's symbols, a list of all the others does it.
static bool would_leak_an_archive(const Spec *spec, const Image *image)
{
    return !toolchain_word(&spec->toolchain, "link.private_archive") &&
           vec_any(image->links, link,
                   link.image->kind == KIND_STATIC &&
                       link.image->target->visibility != VISIBILITY_HIDDEN);
}

static bool needs_export_list(const Spec *spec, const Image *image)
{
    const Target *target = image->target;
    if (image->kind == KIND_EXECUTABLE)
        return false;
    if (target->visibility == VISIBILITY_COMPUTED ||
        (target->kind == KIND_MODULE && target->exports.count))
        return true;
    if (model_rules(spec->model)->has_def_files)
        return target->exports.count || target->visibility == VISIBILITY_DEFAULT;
    if (would_leak_an_archive(spec, image) ||
        (model_hides_outside_archives(spec->model, target) && target->exports.count))
        return true;
    return model_rules(spec->model)->has_version_scripts && target->version_script &&
           spec_image(spec, image)->anchors.count;
}

static void add_version_script(const Line *line, const Target *target)
{
    if (target->version_script)
        add(line, "link.version_script",
            layout_from_build(line->arena, layout_build_paths(line->arena, line->spec->model),
                              target->version_script));
}

// Each part gets the whole version script. From release 16, lld refuses one that names a symbol
// which is absent, and only the driver knows whether lld is the linker.
static void allow_absent_symbols(const Line *line, const Target *target, Strings command)
{
    const Model *model = line->spec->model;
    if (!target->umbrella || !model_rules(model)->has_version_scripts)
        return;
    LinkLine parsed = link_line_parse(line->arena, command, model->build_dir);
    if ((target->version_script || parsed.policy.version_scripts.count) &&
        driver_uses_lld(line->arena, model,
                        driver_question(line->arena, &parsed, model->build_dir)))
        add(line, "link.absent_symbols", NULL);
}

// The soname, import library, export list and debug information.
static void add_output_flags(const Line *line, const Image *image)
{
    ImageSpec *linked = spec_image(line->spec, image);
    if (image->kind == KIND_SHARED)
        add(line, "link.soname", path_base(image->file));
    if (linked->import_library)
        add(line, "link.import_library", linked->import_library);
    else
        add(line, "link.no_import_library", layout_private(line->arena, image->name, "lib"));
    if (needs_export_list(line->spec, image)) {
        bool is_dll = model_rules(line->spec->model)->has_def_files;
        linked->export_list = layout_private(line->arena, image->name, is_dll ? "def" : "exports");
        add(line, "link.export_list", linked->export_list);
    } else {
        add_version_script(line, image->target);
    }
    const char *buildtype = settings_get(line->spec->settings->general, "buildtype");
    if (!buildtype || text_equal(buildtype, "debug"))
        add(line, "link.debug", NULL);
}

static Strings user_flags(Arena *arena, const Spec *spec, Usages usages,
                          const char *compiler_variable)
{
    Strings flags = settings_words(arena, spec->settings->variables, compiler_variable);
    Strings from_environment = settings_words(arena, spec->settings->variables, "LDFLAGS");
    vec_append(arena, &flags, from_environment);
    for (size_t i = usages.count; i--;)
        vec_append(arena, &flags, usages.items[i]->link_flags);
    return flags;
}

// A linker exports what the libraries on its line need from a program. It may not look beyond them.
static bool is_called_from_afar(const Spec *spec, const Image *program)
{
    EACH (link, program->links)
        if (link.image->kind == KIND_SHARED && spec_image(spec, link.image)->loads_unresolved)
            return true;
    return false;
}

static void add_mode(const Line *line, const Image *image, bool allows_undefined,
                     bool undefined_below)
{
    if (image->kind == KIND_EXECUTABLE) {
        add(line, "link.executable", NULL);
        if (image->target->visibility == VISIBILITY_DEFAULT ||
            is_called_from_afar(line->spec, image))
            add(line, "link.export_dynamic", NULL);
        if (undefined_below)
            add(line, "link.allow_undefined_below", NULL);
    } else {
        add(line, image->kind == KIND_MODULE ? "link.module" : "link.shared", NULL);
        add(line, allows_undefined ? "link.allow_undefined" : "link.no_undefined", NULL);
        // Where `exports` may name some of their symbols, the export list hides the rest.
        if (model_hides_outside_archives(line->spec->model, image->target) &&
            !image->target->exports.count)
            add(line, "link.private_archive", "ALL");
    }
}

// It must name the GPUs that the sources were compiled for, however the manifest chose them, and it
// compresses as they do.
static void plan_device_link(Arena *arena, const Spec *spec, const Image *image, const Compile *rdc)
{
    Strings gpu_flags =
        STRINGS("-arch", "-code", "-gencode", "--gpu-architecture", "--gpu-code", "--generate-code",
                "-Xfatbin", "--fatbin-options", "-compress-mode", "--compress-mode");
    Line line = {.arena = arena, .spec = spec, .words = &spec_image(spec, image)->device_link};
    add_words(&line, rdc->compiler);
    add_words(&line, toolchain_compile_words(&spec->toolchain, LANGUAGE_CUDA, "always"));
    bool is_value = false;
    EACH (flag, rdc->flags) {
        if (is_value || text_ends(flag, "-no-compress") ||
            strings_contain(gpu_flags, text_slice(arena, flag, strcspn(flag, "="))))
            vec_push(arena, line.words, flag);
        is_value = strings_contain(gpu_flags, flag);
    }
    add(&line, "link.device", NULL);
}

// As with CMake, the user's flags precede the objects. A library among them must not, or nothing
// would be taken from it. It moves, with the flags that say how to take it.
static void place_user_flags(Arena *arena, Strings flags, Strings *before, Strings *after)
{
    Strings modes =
        STRINGS("*whole-archive*", "*-Bstatic*", "*-Bdynamic*", "*as-needed*", "*-state*");
    Strings moved = {0};
    bool has_library = false, is_value = false;
    EACH (flag, flags) {
        bool is_library =
            !is_value && (text_starts(flag, "-l") ||
                          (*flag != '-' && (text_ends(flag, ".a") || text_ends(flag, ".so"))));
        if (is_library || (text_starts(flag, "-Wl,") && !strpbrk(flag, "./") &&
                           !strstr(flag, ",-l") && glob_match_any(modes, flag)))
            vec_push(arena, &moved, flag);
        if (!is_library)
            vec_push(arena, before, flag);
        has_library |= is_library;
        is_value = strings_contain(STRINGS("-Xlinker", "-force_load", "-weak_library"), flag);
    }
    if (has_library)
        vec_append(arena, after, moved);
}

// A group makes every linker take archive members by need, whatever their order. Groups do not
// nest, so the user's own must stand outside it.
static void add_libraries(Planner *planner, Image *image, Strings moved, Strings outside)
{
    Line line = {planner->arena, planner->spec, &spec_image(planner->spec, image)->after};
    bool is_grouped = moved.count || outside.count, has_own_group = false;
    EACH (link, image->links)
        is_grouped |= link.image->kind == KIND_STATIC;
    EACH (word, outside)
        has_own_group |= strstr(word, "start-group") || strstr(word, "-(");

    if (is_grouped)
        add(&line, "link.group_start", NULL);
    add_project_libraries(&line, image);
    add_words(&line, moved);
    if (has_own_group)
        add(&line, "link.group_end", NULL);
    add_words(&line, outside);
    if (is_grouped && !has_own_group)
        add(&line, "link.group_end", NULL);

    line.words = &image->link_command;
    is_grouped = (moved.count || outside.count) && !has_own_group;
    if (is_grouped)
        add(&line, "link.group_start", NULL);
    add_words(&line, moved);
    add_words(&line, outside);
    if (is_grouped)
        add(&line, "link.group_end", NULL);
}

// The loader knows a library only by its soname, and would take the part for the outside one.
static void check_namesake(Planner *planner, const Image *image, const char *library)
{
    Arena *arena = planner->arena;
    const Map *owners = &planner->spec->file_owners;
    const Target *owner = map_get(owners, path_join(arena, LAYOUT_LIBRARIES, path_base(library)));
    const char *soname = owner && image->links.count ? soname_of(planner, library) : NULL;
    if (!soname || map_get(owners, path_join(arena, LAYOUT_LIBRARIES, soname)) != owner)
        return;
    EACH (part, owner->parts) {
        if (part->name == owner->name ||
            !text_starts(soname, text_format(arena, "lib%s.", part->name)))
            continue;
        declaration_error(
            planner->diags, declaration_of_part(part), NULL,
            "the part '%s' makes %s, which would be loaded in place of %s, a library of '%s'",
            part->name, soname, library, image->name);
        diag_help(planner->diags, "rename the part, as in '%s_%s'", owner->name, part->name);
    }
}

static void note_outside_files(Planner *planner, const Image *image)
{
    ImageSpec *linked = spec_image(planner->spec, image);
    const OutsideFiles *files =
        outside_find(planner->arena, planner->spec, &planner->outside_files, image->link_command);
    linked->generated_inputs = files->generated;
    linked->outside_state = files->state;
    EACH (library, files->libraries) {
        check_namesake(planner, image, library);
        if (is_vendored(planner->spec->model, library))
            vec_push(planner->arena, &linked->vendored, library);
    }
}

const char *link_lazy_start(Arena *arena, const Image *image)
{
    return layout_private(arena, image->name, "lazy.o");
}

// The model's command lacks the project's own files. Ninja's has them, and the objects in between.
static void plan_link(Planner *planner, Image *image, Usages usages)
{
    Arena *arena = planner->arena;
    Spec *spec = planner->spec;
    ImageSpec *linked = spec_image(spec, image);
    ObjectTraits traits = all_traits(spec, image);
    if (traits.rdc)
        plan_device_link(arena, spec, image, traits.rdc);

    Line line = {.arena = arena, .spec = spec, .words = &linked->before};
    Language language = driver_language(spec, &traits);
    bool is_compiler = add_driver(&line, language);
    const char *variable = language == LANGUAGE_C ? "CFLAGS" : "CXXFLAGS";
    Strings flags = user_flags(arena, spec, usages, is_compiler ? variable : NULL);

    bool allows_undefined = may_leave_undefined(spec, image, flags), undefined_below = false;
    EACH (link, image->links)
        undefined_below |= spec_image(spec, link.image)->may_be_unresolved;
    linked->loads_unresolved = undefined_below;
    linked->may_be_unresolved = allows_undefined || undefined_below;
    add_mode(&line, image, allows_undefined, undefined_below);
    vec_append(arena, &image->link_command, linked->before);
    vec_append(arena, &image->link_command, flags);

    add_output_flags(&line, image);
    allow_absent_symbols(&line, image->target, image->link_command);
    Strings outside = outside_words(planner, usages, image->link_command), moved = {0};
    RunPaths run_paths = run_paths_plan(arena, spec, image, usages, outside);
    add_words(&line, run_paths.own);
    place_user_flags(arena, flags, &linked->before, &moved);

    line.words = &outside;
    add_words(&line, run_paths.outside);
    add_gpu_runtimes(&line, image, &traits);
    add_libraries(planner, image, moved, outside);
    if (linked->trampolines) {
        line.words = &linked->after;
        add_words(&line, STRINGS(link_lazy_start(arena, image), "-Wl,--wrap=__cxa_atexit", "-ldl"));
    }
    note_outside_files(planner, image);
}

// Its dependencies must have been through this already.
static void link_image(Planner *planner, Walker *walker, Image *image)
{
    Arena scratch = {0};
    const Spec *spec = planner->spec;
    Usages usages = usage_for_linking(&scratch, planner->arena, walker, image);
    spec_image(spec, image)->traits = own_traits(spec, image);
    image->link_folder = spec->model->build_dir;
    image->moves_gpu_code = true;
    image->private_symbols = image->kind == KIND_STATIC;
    image->kept_if_registering =
        image->kind == KIND_SHARED && toolchain_word(&spec->toolchain, "link.if_registering");
    if (image->kind != KIND_STATIC)
        plan_link(planner, image, usages);
    arena_free(&scratch);
}

static void add_forwarding(const Line *line, const Facade *facade)
{
    add(line, "link.forwarder", NULL);
    add(line, "link.export_list", layout_private(line->arena, path_base(facade->file), "def"));
    add(line, "link.import_library", facade->import_library);
    EACH (image, facade->images) {
        add(line, "link.input", link_input(line->spec, image));
        if (spec_image(line->spec, image)->anchor)
            add(line, "link.need_anchor", spec_image(line->spec, image)->anchor);
    }
}

// A filter takes its versions from its parts, and a linker takes only one script.
static void add_facade_flags(const Line *line)
{
    Arena *arena = line->arena;
    Strings command = {0},
            flags = settings_words(arena, line->spec->settings->variables, "LDFLAGS");
    vec_push(arena, &command, "cc");
    vec_append(arena, &command, flags);
    LinkLine parsed = link_line_parse(arena, command, line->spec->model->build_dir);
    if (!parsed.policy.version_scripts.count) {
        add_words(line, flags);
        return;
    }
    EACH (argument, parsed.arguments)
        if (!strings_contain(parsed.policy.version_scripts, argument.value))
            add_words(line, argument.words);
}

// A filter's inputs are not known until its parts have been linked; see cli/commands/step_filter.c.
static void link_facade(Arena *arena, const Spec *spec, Facade *facade)
{
    if (!facade_is_linked(facade))
        return;
    Line line = {.arena = arena, .spec = spec, .words = &facade->command};
    if (add_driver(&line, LANGUAGE_C))
        add_words(&line, compile_machine_flags(arena, spec));
    add(&line, "link.shared", NULL);
    add(&line, "link.soname", path_base(facade->file));
    add_facade_flags(&line);
    if (facade->kind == FACADE_FORWARDER) {
        add_forwarding(&line, facade);
    } else if (facade->kind == FACADE_REEXPORTER) {
        // lld follows a re-export through @loader_path only if a slash comes next.
        add(&line, "link.rpath_relative", ".");
        EACH (image, facade->images)
            add(&line, "link.reexport", image->file);
    }
}

void link_plan(Arena *arena, Spec *spec, Diags *diags)
{
    Planner planner = {.arena = arena, .spec = spec, .diags = diags};
    Walker walker = usage_walker(arena, spec);
    EACH (image, spec->model->images)
        link_image(&planner, &walker, image);
    EACH (target, spec->model->targets)
        EACH_REF (facade, spec_target(spec, target)->facades)
            link_facade(arena, spec, facade);
}
