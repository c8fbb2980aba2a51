// A link line is: driver, mode, the user's flags, OBJECTS, the project's libraries, outside ones.
// The checker asks the driver about the same line without the project's own files.
#include "manifest/link.h"

#include "base/path.h"
#include "manifest/compile.h"
#include "manifest/layout.h"
#include "manifest/usage.h"

typedef struct {
    Arena *arena;
    const Spec *spec;
    Strings *words; // where the next ones go
    Map rpaths;
} Line;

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
    const char *import_library = spec_image(spec, image)->import_library;
    return import_library ? import_library : image->file;
}

static ObjectTraits own_traits(const Spec *spec, const Image *image)
{
    ObjectTraits own = {0};
    EACH_REF (source, image->sources) {
        if (!source->compile) {
            own.prebuilt = true;
            continue;
        }
        own.languages[source->compile->language] = true;
        if (source->compile->language == LANGUAGE_CUDA && image->target->rdc)
            own.rdc = source->compile;
    }
    // The host code of a CUDA library may call the runtime from a part that has no kernel.
    own.languages[LANGUAGE_CUDA] = spec_target(spec, image->target)->languages[LANGUAGE_CUDA];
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

static void add_rpath(Line *line, const char *key, const char *folder)
{
    if (map_add(line->arena, &line->rpaths, folder))
        add(line, text_equal(folder, ".") ? "link.rpath_here" : key, folder);
}

static const char *installed_folder(const Line *line, const Image *image)
{
    const TargetSpec *target = spec_target(line->spec, image->target);
    bool moves = target->install_folder && !target->install_by_default;
    return moves ? target->install_folder : path_folder(line->arena, image->file);
}

static void add_relative_rpath(Line *line, const char *from, const char *to)
{
    Arena *arena = line->arena;
    add_rpath(line, "link.rpath_relative",
              path_relative(arena, path_join(arena, "/", from), path_join(arena, "/", to)));
}

// One set of relative paths serves the build folder and the installed tree, so installing is
// copying.
static void add_project_rpaths(Line *line, const Image *image)
{
    bool has_usual = false; // the paths that serve every library which is installed by default
    EACH (link, image->links) {
        if (link.image->kind != KIND_SHARED)
            continue;
        bool moves = !spec_target(line->spec, link.image->target)->install_by_default;
        if (!has_usual)
            add_relative_rpath(line, path_folder(line->arena, image->file),
                               path_folder(line->arena, link.image->file));
        if (!has_usual || moves)
            add_relative_rpath(line, installed_folder(line, image),
                               installed_folder(line, link.image));
        has_usual |= !moves;
    }
}

static void add_project_library(const Line *line, const Image *library)
{
    const char *file = link_input(line->spec, library);
    if (library->kind == KIND_STATIC) {
        add(line, "link.private_archive", path_base(file));
        add(line, library->keep ? "link.whole_archive" : "link.input", file);
        return;
    }
    add(line, library->keep ? "link.kept_library" : "link.input", file);
    EACH (anchor, spec_image(line->spec, library)->anchors)
        add(line, "link.need_anchor", anchor);
}

// A group makes every linker take archive members by need, whatever their order.
static void add_project_libraries(const Line *line, const Image *image)
{
    size_t archives = 0;
    EACH (link, image->links)
        archives += link.image->kind == KIND_STATIC;
    if (archives)
        add(line, "link.group_start", NULL);
    EACH (link, image->links)
        add_project_library(line, link.image);
    if (archives)
        add(line, "link.group_end", NULL);
}

// What a program links from a folder, it must also find there when it runs.
static void add_search_folder(Line *line, const char *flag)
{
    if (text_starts(flag, "-L/") && !text_ends(flag, "/stubs"))
        add_rpath(line, "link.rpath", flag + strlen("-L"));
}

const char *link_library_key(const char *name)
{
    bool is_file =
        strstr(name, ".so.") || strings_contain(STRINGS(".a", ".so", ".lib"), path_extension(name));
    return is_file ? "link.library_file" : "link.library";
}

static void add_outside_library(Line *line, ImageSpec *linked, const char *library)
{
    if (path_is_absolute(library)) {
        vec_push(line->arena, line->words, library);
        vec_push(line->arena, &linked->outside_files, library);
        if (!text_ends(library, ".a") && !text_ends(library, ".o"))
            add_rpath(line, "link.rpath", path_folder(line->arena, library));
    } else if (library[0] == '-') {
        vec_push(line->arena, line->words, library);
        add_search_folder(line, library);
    } else {
        add(line, link_library_key(library), library);
    }
}

static void add_outside_libraries(Line *line, ImageSpec *linked, Usages usages,
                                  const ObjectTraits *traits)
{
    EACH (usage, usages) {
        EACH (flag, usage->link_flags)
            add_search_folder(line, flag);
        EACH (library, usage->links)
            add_outside_library(line, linked, library);
        EACH_REF (package, usage->packages)
            EACH (word, package->libs)
                if (word[0] == '-')
                    add_outside_library(line, linked, word);
                else
                    vec_push(line->arena, line->words, word);
    }
    if (traits->rdc)
        add(line, "link.cuda_rdc", NULL);
    if (traits->languages[LANGUAGE_CUDA])
        add(line, "link.cuda", NULL);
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

// The soname, import library, export list and run paths.
static void add_output_flags(Line *line, const Image *image)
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
    add_project_rpaths(line, image);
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

static void add_mode(const Line *line, const Image *image, bool allows_undefined,
                     bool undefined_below)
{
    if (image->kind == KIND_EXECUTABLE) {
        add(line, "link.executable", NULL);
        if (image->target->visibility == VISIBILITY_DEFAULT)
            add(line, "link.export_dynamic", NULL);
        if (undefined_below)
            add(line, "link.allow_undefined_below", NULL);
    } else {
        add(line, image->kind == KIND_MODULE ? "link.module" : "link.shared", NULL);
        add(line, allows_undefined ? "link.allow_undefined" : "link.no_undefined", NULL);
    }
}

// It must name the GPUs that the sources were compiled for, however the manifest chose them.
static void plan_device_link(Arena *arena, const Spec *spec, const Image *image, const Compile *rdc)
{
    Strings gpu_flags = STRINGS("-arch", "-code", "-gencode", "--gpu-architecture", "--gpu-code",
                                "--generate-code");
    Line line = {.arena = arena, .spec = spec, .words = &spec_image(spec, image)->device_link};
    add_words(&line, rdc->compiler);
    add_words(&line, toolchain_compile_words(&spec->toolchain, LANGUAGE_CUDA, "always"));
    bool is_value = false;
    EACH (flag, rdc->flags) {
        if (is_value || strings_contain(gpu_flags, text_slice(arena, flag, strcspn(flag, "="))))
            vec_push(arena, line.words, flag);
        is_value = strings_contain(gpu_flags, flag);
    }
    add(&line, "link.device", NULL);
}

// The model's command lacks the project's own files. Ninja's has them, and the objects in between.
static void plan_link(Arena *arena, const Spec *spec, Image *image, Usages usages)
{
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
    linked->may_be_unresolved = allows_undefined || undefined_below;
    add_mode(&line, image, allows_undefined, undefined_below);
    vec_append(arena, &image->link_command, linked->before);
    vec_append(arena, &image->link_command, flags);

    add_output_flags(&line, image);
    line.words = &linked->after;
    add_project_libraries(&line, image);
    // As with CMake, the user's flags precede the objects; a library among them must not, or
    // --as-needed would drop it.
    EACH (flag, flags)
        vec_push(arena, text_starts(flag, "-l") ? &linked->after : &linked->before, flag);

    Strings outside = {0};
    line.words = &outside;
    add_outside_libraries(&line, linked, usages, &traits);
    vec_append(arena, &linked->after, outside);
    vec_append(arena, &image->link_command, outside);
}

// Its dependencies must have been through this already.
static void link_image(Arena *arena, Walker *walker, Image *image)
{
    Arena scratch = {0};
    Usages usages = usage_for_linking(&scratch, arena, walker, image);
    spec_image(walker->spec, image)->traits = own_traits(walker->spec, image);
    image->link_folder = walker->spec->model->build_dir;
    image->private_symbols = image->kind == KIND_STATIC;
    if (image->kind != KIND_STATIC)
        plan_link(arena, walker->spec, image, usages);
    arena_free(&scratch);
}

static void link_facade(Arena *arena, const Spec *spec, const Target *target, Facade *facade)
{
    if (facade->kind != FACADE_UMBRELLA && facade->kind != FACADE_FORWARDER)
        return;
    Line line = {.arena = arena, .spec = spec, .words = &facade->command};
    if (add_driver(&line, LANGUAGE_C))
        add_words(&line, compile_machine_flags(arena, spec));
    add(&line, "link.shared", NULL);
    add(&line, "link.soname", path_base(facade->file));
    if (facade->kind == FACADE_UMBRELLA) {
        add(&line, "link.rpath_here", NULL);
        add_version_script(&line, target);
    } else {
        add(&line, "link.forwarder", NULL);
        add(&line, "link.export_list", layout_private(arena, path_base(facade->file), "def"));
        if (facade->import_library)
            add(&line, "link.import_library", facade->import_library);
    }
    add_words(&line, settings_words(arena, spec->settings->variables, "LDFLAGS"));
    EACH (image, facade->images) {
        if (facade->kind == FACADE_UMBRELLA)
            add(&line, "link.reexport", image->file);
        else
            add_project_library(&line, image);
    }
}

void link_plan(Arena *arena, const Spec *spec)
{
    Walker walker = usage_walker(arena, spec);
    EACH (image, spec->model->images)
        link_image(arena, &walker, image);
    EACH (target, spec->model->targets)
        EACH_REF (facade, spec_target(spec, target)->facades)
            link_facade(arena, spec, target, facade);
}
