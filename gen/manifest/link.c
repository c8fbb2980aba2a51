// A link line is: driver, mode, the user's flags, OBJECTS, the project's libraries, outside ones.
// The checker asks the driver about the same line without the project's own files.
#include "manifest/link.h"

#include "base/path.h"
#include "graph/driver.h"
#include "manifest/internals.h"
#include "manifest/layout.h"
#include "manifest/link_words.h"
#include "manifest/outside_libraries.h"
#include "manifest/run_paths.h"
#include "manifest/usage.h"
#include "model/link_line.h"

const char *link_input(const Spec *spec, const Image *image)
{
    const ImageSpec *linked = spec_image(spec, image);
    const char *stand_in = image->trampolines ? image->trampolines : linked->import_library;
    return stand_in ? stand_in : image->file;
}

// Adds the traits of the objects that the image's own target lists.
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

const char *link_load_file(Arena *arena, const char *library)
{
    return layout_private(arena, library, "interface" LAYOUT_LOAD_ENDING);
}

// An image, or an umbrella.
typedef struct {
    const char *name, *file, *anchor;
    bool keep;
} SharedLibrary;

static void add_shared_library(const LinkWords *line, SharedLibrary library)
{
    if (toolchain_word(&line->spec->toolchain, "link.if_registering"))
        link_words_add(line, "link.if_registering", link_load_file(line->arena, library.name));
    link_words_add(line, library.keep ? "link.kept_library" : "link.input", library.file);
    if (library.keep && library.anchor)
        link_words_add(line, "link.need_anchor", library.anchor);
}

static void add_project_library(const LinkWords *line, const Image *library)
{
    const char *file = link_input(line->spec, library);
    if (library->kind == KIND_STATIC) {
        link_words_add(line, "link.private_archive", path_base(file));
        link_words_add(line, library->keep ? "link.whole_archive" : "link.input", file);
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

static void add_umbrella(const LinkWords *line, const Target *library)
{
    Strings files = link_umbrella_inputs(line->arena, line->spec, library);
    const TargetSpec *declared = spec_target(line->spec, library);
    add_shared_library(
        line, (SharedLibrary){library->name, files.items[0], declared->anchor, declared->keeps});
    for (size_t i = 1; i < files.count; i++)
        link_words_add(line, "link.input", files.items[i]);
}

// An umbrella takes the place of the last of its parts, which comes after all that use any of them.
static void add_project_libraries(const LinkWords *line, const Image *image)
{
    Map last = {0};
    EACH (link, image->links)
        if (link.by_umbrella)
            map_put(line->arena, &last, link.image->target->name, link.image);
    EACH (link, image->links) {
        if (image_has_trampolines_in(link.image, image->file))
            link_words_append(line, link_trampolines(line->arena, link.image));
        else if (!link.by_umbrella)
            add_project_library(line, link.image);
        else if (map_get(&last, link.image->target->name) == link.image)
            add_umbrella(line, link.image->target);
    }
}

// Copies of the static runtime would each keep a last error and a list of kernels, so the marked
// parts of a library link the shared one.
static void add_gpu_runtimes(const LinkWords *line, const Image *image, const ObjectTraits *traits)
{
    if (traits->rdc)
        link_words_add(line, "link.cuda_rdc", NULL);
    if (traits->languages[LANGUAGE_CUDA])
        link_words_add(line, image->target->images.count > 1 ? "link.cuda_shared" : "link.cuda",
                       NULL);
    if (traits->languages[LANGUAGE_HIP])
        link_words_add(line, "link.hip", NULL);
}

// The linker refuses undefined symbols too, as a second check, unless some are expected. Clang
// leaves a sanitizer's runtime for the executable to bring.
static bool may_leave_undefined(const Spec *spec, const Image *image, const LinkPolicy *user)
{
    if (user->sanitizes)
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

static void add_version_script(const LinkWords *line, const Target *target)
{
    if (target->version_script)
        link_words_add(line, "link.version_script",
                       layout_from_build(line->arena, line->spec->paths, target->version_script));
}

// Each part gets the whole version script. From release 16, lld refuses one that names a symbol
// which is absent, and only the driver knows whether lld is the linker.
static void allow_absent_symbols(const LinkWords *line, const Target *target, Strings command)
{
    const Model *model = line->spec->model;
    if (!target->umbrella || !model_rules(model)->has_version_scripts)
        return;
    LinkLine parsed = link_line_parse(line->arena, command, model->build_dir);
    if ((target->version_script || parsed.policy.version_scripts.count) &&
        driver_uses_lld(line->arena, model,
                        driver_question(line->arena, &parsed, model->build_dir)))
        link_words_add(line, "link.absent_symbols", NULL);
}

// The soname, import library, export list and debug information.
static void add_output_flags(const LinkWords *line, const Image *image)
{
    ImageSpec *linked = spec_image(line->spec, image);
    if (image->kind == KIND_SHARED)
        link_words_add(line, "link.soname", path_base(image->file));
    if (linked->import_library)
        link_words_add(line, "link.import_library", linked->import_library);
    else
        link_words_add(line, "link.no_import_library",
                       layout_private(line->arena, image->name, "lib"));
    if (needs_export_list(line->spec, image)) {
        bool is_dll = model_rules(line->spec->model)->has_def_files;
        linked->export_list = layout_private(line->arena, image->name, is_dll ? "def" : "exports");
        link_words_add(line, "link.export_list", linked->export_list);
    } else {
        add_version_script(line, image->target);
    }
    const char *buildtype = settings_get(line->spec->settings->general, "buildtype");
    if (!buildtype || text_equal(buildtype, "debug"))
        link_words_add(line, "link.debug", NULL);
}

static Strings user_flags(Arena *arena, const Spec *spec, Usages usages,
                          const char *compiler_variable)
{
    Strings flags = settings_words(arena, spec->settings->variables, compiler_variable);
    vec_append(arena, &flags, settings_words(arena, spec->settings->variables, "LDFLAGS"));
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

static void add_mode(const LinkWords *line, const Image *image, bool allows_undefined,
                     bool undefined_below)
{
    if (image->kind == KIND_EXECUTABLE) {
        link_words_add(line, "link.executable", NULL);
        if (image->target->visibility == VISIBILITY_DEFAULT ||
            is_called_from_afar(line->spec, image))
            link_words_add(line, "link.export_dynamic", NULL);
        if (undefined_below)
            link_words_add(line, "link.allow_undefined_below", NULL);
    } else {
        link_words_add(line, image->kind == KIND_MODULE ? "link.module" : "link.shared", NULL);
        link_words_add(line, allows_undefined ? "link.allow_undefined" : "link.no_undefined", NULL);
        // Where `exports` may name some of their symbols, the export list hides the rest.
        if (model_hides_outside_archives(line->spec->model, image->target) &&
            !image->target->exports.count)
            link_words_add(line, "link.private_archive", "ALL");
    }
}

// It must name the GPUs that the sources were compiled for, however the manifest chose them, and it
// compresses as they do.
static void plan_device_link(Arena *arena, const Spec *spec, const Image *image, const Compile *rdc)
{
    Strings gpu_flags =
        STRINGS("-arch", "-code", "-gencode", "--gpu-architecture", "--gpu-code", "--generate-code",
                "-Xfatbin", "--fatbin-options", "-compress-mode", "--compress-mode");
    LinkWords line = {.arena = arena, .spec = spec, .words = &spec_image(spec, image)->device_link};
    link_words_append(&line, rdc->compiler);
    link_words_append(&line, toolchain_compile_words(&spec->toolchain, LANGUAGE_CUDA, "always"));
    bool is_value = false;
    EACH (flag, rdc->flags) {
        if (is_value || text_ends(flag, "-no-compress") ||
            strings_contain(gpu_flags, text_until(arena, flag, "=")))
            vec_push(arena, line.words, flag);
        is_value = strings_contain(gpu_flags, flag);
    }
    link_words_add(&line, "link.device", NULL);
}

// A file that a flag names, as -force_load does, is taken wherever it stands.
static bool is_library(const LinkArgument *argument)
{
    if (argument->kind != ARGUMENT_FILE)
        return argument->kind == ARGUMENT_LIBRARY;
    return argument->words.count == 1 && platform_names_library(argument->value);
}

// As with CMake, the user's flags precede the objects. A library among them must not, or nothing
// would be taken from it. It moves, with the flags that say how to take it.
static void place_user_flags(Arena *arena, Strings flags, const LinkLine *parsed, Strings *before,
                             Strings *after)
{
    if (!vec_any(parsed->arguments, argument, is_library(&argument))) {
        vec_append(arena, before, flags);
        return;
    }
    EACH_REF (argument, parsed->arguments) {
        if (is_library(argument) || argument->sets_mode)
            vec_append(arena, after, argument->words);
        if (!is_library(argument))
            vec_append(arena, before, argument->words);
    }
}

// A group makes every linker take archive members by need, whatever their order. Groups do not
// nest, so the user's own must stand outside it.
static void add_libraries(Arena *arena, Spec *spec, Image *image, Strings moved, Strings outside)
{
    LinkWords line = {arena, spec, &spec_image(spec, image)->after};
    const LinkLine *parsed = spec_parse_link_flags(arena, spec, outside);
    bool is_grouped = moved.count || outside.count,
         has_own_group = vec_any(parsed->arguments, argument, argument.mode.group);
    EACH (link, image->links)
        is_grouped |= link.image->kind == KIND_STATIC;

    if (is_grouped)
        link_words_add(&line, "link.group_start", NULL);
    add_project_libraries(&line, image);
    link_words_append(&line, moved);
    if (has_own_group)
        link_words_add(&line, "link.group_end", NULL);
    link_words_append(&line, outside);
    if (is_grouped && !has_own_group)
        link_words_add(&line, "link.group_end", NULL);

    line.words = &image->link_command;
    is_grouped = (moved.count || outside.count) && !has_own_group;
    if (is_grouped)
        link_words_add(&line, "link.group_start", NULL);
    link_words_append(&line, moved);
    link_words_append(&line, outside);
    if (is_grouped)
        link_words_add(&line, "link.group_end", NULL);
}

Strings link_trampoline_objects(Arena *arena, const Image *lazy)
{
    Strings objects = {0}, endings = STRINGS("trampolines.o", "loader.o", "mentions.o");
    EACH (ending, endings)
        vec_push(arena, &objects, layout_private(arena, lazy->name, ending));
    return objects;
}

Strings link_trampolines(Arena *arena, const Image *lazy)
{
    Strings words = link_trampoline_objects(arena, lazy);
    vec_push(arena, &words, "-ldl");
    return words;
}

const char *link_lazy_start(Arena *arena, const Image *image)
{
    return layout_private(arena, image->name, "lazy.o");
}

// An outside input that the link takes although nothing names it is there for its initialisers.
static bool links_initializers(Arena *arena, Spec *spec, const Image *image, Strings flags,
                               Strings outside)
{
    if (!image->kept_if_registering || image_is_lazy(image) ||
        !model_rules(spec->model)->has_flat_namespace)
        return false;
    vec_append(arena, &flags, outside);
    const LinkLine *line = spec_parse_link_flags(arena, spec, flags);
    return line->policy.names_initializer ||
           vec_any(line->arguments, input,
                   link_argument_is_input(&input) &&
                       (input.mode.whole_archive || input.mode.need == NEED_ALWAYS ||
                        text_ends(input.value, ".o")));
}

// The model's command lacks the project's own files. Ninja's has them, and the objects in between.
static void plan_link(Arena *arena, Spec *spec, OutsideLibraries *libraries, Image *image,
                      Usages usages)
{
    ImageSpec *linked = spec_image(spec, image);
    ObjectTraits traits = all_traits(spec, image);
    if (traits.rdc)
        plan_device_link(arena, spec, image, traits.rdc);

    LinkWords line = {.arena = arena, .spec = spec, .words = &linked->before};
    Language language = driver_language(spec, &traits);
    bool is_compiler = link_words_add_driver(&line, language);
    const char *variable = language == LANGUAGE_C ? "CFLAGS" : "CXXFLAGS";
    Strings flags = user_flags(arena, spec, usages, is_compiler ? variable : NULL);
    const LinkLine *parsed = spec_parse_link_flags(arena, spec, flags);

    bool allows_undefined = may_leave_undefined(spec, image, &parsed->policy);
    bool undefined_below = false;
    EACH (link, image->links)
        undefined_below |= spec_image(spec, link.image)->may_be_unresolved;
    linked->loads_unresolved = undefined_below;
    linked->may_be_unresolved = allows_undefined || undefined_below;
    add_mode(&line, image, allows_undefined, undefined_below);
    vec_append(arena, &image->link_command, linked->before);
    vec_append(arena, &image->link_command, flags);

    add_output_flags(&line, image);
    allow_absent_symbols(&line, image->target, image->link_command);
    Strings outside = outside_libraries_words(libraries, usages, image->link_command), moved = {0};
    RunPaths run_paths = run_paths_plan(arena, spec, image, usages, outside);
    link_words_append(&line, run_paths.own);
    place_user_flags(arena, flags, parsed, &linked->before, &moved);
    if (parsed->soname && image->target->umbrella) // it is the umbrella's, and the last one counts
        link_words_add(&line, "link.soname", path_base(image->file));

    // A lazy part's libraries wait for it, although its whole library may name them.
    if (!vec_any(image->target->parts, part, part->is_lazy))
        outside_libraries_keep(libraries, image->link_command, &outside);
    line.words = &outside;
    link_words_append(&line, run_paths.outside);
    add_gpu_runtimes(&line, image, &traits);
    add_libraries(arena, spec, image, moved, outside);
    if (image->trampolines) {
        line.words = &linked->after;
        link_words_append(&line, STRINGS(link_lazy_start(arena, image), "-Wl,--wrap=__cxa_atexit"));
    }
    outside_libraries_find(libraries, image);
    image->links_initializers = links_initializers(arena, spec, image, flags, outside);
}

// Its dependencies must have been through this already.
static void link_image(Arena *arena, Spec *spec, OutsideLibraries *libraries, Walker *walker,
                       Image *image)
{
    Arena scratch = {0};
    Usages usages = usage_for_linking(&scratch, arena, walker, image);
    spec_image(spec, image)->traits = own_traits(spec, image);
    EACH (link, image->links)
        spec_target(spec, link.image->target)->is_linked |= link.image->target != image->target;
    image->link_folder = spec->model->build_dir;
    image->moves_gpu_code = true;
    image->private_symbols = image->kind == KIND_STATIC;
    image->kept_if_registering =
        image->kind == KIND_SHARED && toolchain_word(&spec->toolchain, "link.if_registering");
    if (image->kind != KIND_STATIC)
        plan_link(arena, spec, libraries, image, usages);
    arena_free(&scratch);
}

void link_plan(Arena *arena, Spec *spec)
{
    OutsideLibraries libraries = {.arena = arena, .spec = spec};
    Walker walker = usage_walker(arena, spec);
    EACH (image, spec->model->images)
        link_image(arena, spec, &libraries, &walker, image);
}
