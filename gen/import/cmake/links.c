// A link command is divided into the project's own libraries and everything else:
//
//     cc -Wl,--whole-archive,libplug.a,--no-whole-archive libcore.so.1.2 -lm
//
// links `plug`, whole, and then `core`, and leaves for the driver
//
//     cc -Wl,--whole-archive -Wl,--no-whole-archive -lm
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "import/cmake/import.h"
#include "model/link_line.h"

typedef struct {
    Import *import;
    Map images;            // artifact -> Image
    Map drivers_as_needed; // language -> bool
} Linker;

// A link names libx.so.1.2 or libx.1.2.dylib, where the artifact is libx.so or libx.dylib.
static Image *find_by_file(const Linker *linker, const char *path)
{
    Arena *arena = linker->import->arena;
    const char *ending = text_ends(path, ".dylib") ? ".dylib" : "";
    char *stem = text_slice(arena, path, strlen(path) - strlen(ending));
    for (bool exact = true;; exact = false) {
        Image *image = map_get(&linker->images, text_concat(arena, stem, ending));
        if (image && (exact || image->kind == KIND_SHARED))
            return image;
        size_t extension = strlen(path_extension(stem));
        if (!extension)
            return NULL;
        stem[strlen(stem) - extension] = '\0';
    }
}

static Image *find_input(const Linker *linker, const LinkLine *line, const char *work_folder,
                         const LinkArgument *input)
{
    Arena *arena = linker->import->arena;
    Strings folders = input->kind == ARGUMENT_LIBRARY ? line->search_folders : STRINGS(".");
    Strings files = link_argument_files(arena, model_rules(linker->import->model), input);
    EACH (folder, folders) {
        EACH (file, files) {
            const char *path = path_join(arena, path_join(arena, work_folder, folder), file);
            Image *image = find_by_file(linker, path);
            if (image || file_exists(path))
                return image;
        }
    }
    return NULL;
}

static void add_link(Arena *arena, Image *image, Link link)
{
    if (link.image != image)
        vec_push(arena, &image->links, link);
}

// Returns whether the argument is one of the project's files.
static bool take_input(Linker *linker, Imported *target, const LinkLine *line, LinkArgument input)
{
    Import *import = linker->import;
    Image *image = target->image;
    // A library that is not built yet, and has an unusual name, is just a word to the parser.
    if (input.kind == ARGUMENT_OTHER && !input.value && *input.words.items[0] != '-')
        input = (LinkArgument){ARGUMENT_FILE, input.words.items[0], .mode = input.mode};
    if (!link_argument_is_input(&input))
        return false;
    const char *path = path_join(import->arena, image->link_folder, input.value);
    if (input.kind == ARGUMENT_FILE && map_get(&import->units, path)) {
        import_take_object(import, target, path);
        return true;
    }
    Image *library = find_input(linker, line, image->link_folder, &input);
    if (!library)
        return false;
    LinkMode mode = input.mode;
    bool keep = library->kind == KIND_STATIC ? mode.whole_archive : mode.need == NEED_ALWAYS;
    add_link(import->arena, image, (Link){.image = library, .keep = keep, .group = mode.group});
    return true;
}

// A build that stopped early may not have generated the script yet, nor anything that it covers.
static void set_version_script(Import *import, Imported *target, const char *path)
{
    bool compiled = false;
    EACH (unit, target->units)
        compiled = compiled || unit->state != UNIT_UNBUILT;
    if (compiled || file_exists(path))
        target->image->target->version_script = import_source_path(import, path);
}

static void apply_policy(Import *import, Imported *target, const LinkPolicy *policy)
{
    Image *image = target->image;
    bool is_lenient =
        model_rules(import->model)->libraries_allow_undefined && image->kind != KIND_EXECUTABLE;
    image->allows_undefined =
        policy->allows_undefined || (is_lenient && !policy->forbids_undefined);
    image->exports_all |= policy->exports_all;
    EACH (script, policy->version_scripts)
        set_version_script(import, target, path_join(import->arena, image->link_folder, script));
}

// CMake's WINDOWS_EXPORT_ALL_SYMBOLS writes a list of everything, just before the link.
static void apply_def_file(Import *import, Image *image, const char *path)
{
    image->exports_all = true;
    if (!text_ends(path, "/exports.def") || !strstr(path, ".dir/"))
        diag_warning(import->diags, image->target->place,
                     "%s is not read: %s is taken to export all that it defines", path_base(path),
                     image->name);
}

// Some systems patch GCC to link --as-needed; only the driver knows.
static bool driver_links_as_needed(Linker *linker, const char *language, Strings command)
{
    Arena *arena = linker->import->arena;
    bool *known = map_get(&linker->drivers_as_needed, language);
    if (known)
        return *known;
    Process driver = {.input = "", .output = STREAM_JOIN, .errors = STREAM_CAPTURE};
    vec_append(arena, &driver.command, command);
    vec_push(arena, &driver.command, "-###");
    vec_push(arena, &driver.command, "-lcleave-probe");
    ProcessResult result;
    const char *flag = NULL, *input = NULL;
    if (process_run(arena, &driver, &result, NULL)) {
        flag = strstr(result.errors, "--as-needed");
        input = flag ? strstr(flag, "-lcleave-probe") : NULL;
    }
    known = NEW(arena, bool);
    *known = input != NULL;
    map_put(arena, &linker->drivers_as_needed, language, known);
    return *known;
}

// An executable's fragments open with its language's flags, which a host linker is not given.
static Strings linker_fragments(const CmakeTarget *target, const Compiler *compiler)
{
    Strings all = target->link_fragments;
    if (target->kind != KIND_EXECUTABLE || !compiler->host_linker.count || !all.count)
        return all;
    const char *first = all.items[0] + strspn(all.items[0], " ");
    bool is_for_linker = first[0] != '-' || text_starts(first, "-Wl,") ||
                         text_starts(first, "-l") || text_starts(first, "-L");
    return is_for_linker ? all : (Strings){all.items + 1, all.count - 1, 0};
}

// A linker that drops dead code forgives what only that code uses. Which code is dead cannot be
// told from symbols, but a program newer than its objects shows that nothing live was missing.
static bool linked_without_dead_code(const Import *import, const Imported *program)
{
    const char *command = strings_join(import->arena, program->image->link_command, " ");
    int64_t linked = file_stamp(program->declared->artifacts.items[0]).modified;
    if (!linked || !(strstr(command, "--gc-sections") || strstr(command, "-dead_strip") ||
                     strstr(command, "-flto")))
        return false;
    Images inputs = {0};
    vec_push(import->arena, &inputs, program->image);
    EACH (link, program->image->links)
        vec_push(import->arena, &inputs, link.image);
    EACH (image, inputs)
        EACH (unit, import->by_image.items[image->index]->units)
            if (file_stamp(unit->object).modified > linked)
                return false;
    return true;
}

static bool read_link_line(Linker *linker, Imported *imported)
{
    Import *import = linker->import;
    Arena *arena = import->arena;
    const CmakeTarget *target = imported->declared;
    const Compiler *compiler = import_compiler(import, target->link_language);
    if (!compiler)
        return false;
    Image *image = imported->image;
    Strings driver = compiler->host_linker.count ? compiler->host_linker : compiler->command;
    Strings command = {0};
    vec_append(arena, &command, driver);
    if (target->link_sysroot)
        vec_push(arena, &command, text_concat(arena, "--sysroot=", target->link_sysroot));
    if (image->kind != KIND_EXECUTABLE && !text_equal(compiler->family, "clang-cl"))
        vec_push(arena, &command, "-shared");
    import_words(import, target, linker_fragments(target, compiler), &command);

    bool as_needed = model_rules(import->model)->drops_unused_libraries ||
                     driver_links_as_needed(linker, target->link_language, driver);
    LinkLine line = link_line_parse(arena, command, image->link_folder);
    vec_push(arena, &image->link_command, line.program);
    EACH (argument, line.arguments) {
        if (argument.mode.need == NEED_AS_DRIVER_CHOOSES)
            argument.mode.need = as_needed ? NEED_IF_USED : NEED_ALWAYS;
        if (argument.kind == ARGUMENT_DEF_FILE)
            apply_def_file(import, image, argument.value);
        else if (!take_input(linker, imported, &line, argument))
            vec_append(arena, &image->link_command, argument.words);
    }
    apply_policy(import, imported, &line.policy);
    if (image->kind == KIND_EXECUTABLE && linked_without_dead_code(import, imported))
        vec_push(arena, &image->link_command, "-Wl,--warn-unresolved-symbols");
    return true;
}

// An archive has no link line: it takes the libraries that are built before it.
static void add_archive_links(Import *import, const Imported *archive)
{
    EACH (dependency, archive->declared->dependencies) {
        Image *other = import->targets[dependency->index].image;
        if (other && (other->kind == KIND_STATIC || other->kind == KIND_SHARED))
            add_link(import->arena, archive->image, (Link){.image = other});
    }
}

static bool exports_to_modules(const CmakeTarget *executable)
{
    EACH (fragment, executable->link_fragments)
        if (strstr(fragment, "--export-dynamic"))
            return true;
    return false;
}

// On ELF, a module that links an executable has nothing on its link line to show for it.
static void add_host_links(Import *import, const Imported *module)
{
    EACH (dependency, module->declared->dependencies)
        if (dependency->kind == KIND_EXECUTABLE && exports_to_modules(dependency))
            add_link(import->arena, module->image,
                     (Link){.image = import->targets[dependency->index].image, .keep = true});
}

// CMake does not say which libraries were inherited: take those that nothing else here links.
static void mark_declared(Import *import)
{
    const Image **inherited_by =
        NEW_ARRAY(import->arena, const Image *, import->model->images.count);
    EACH (image, import->model->images) {
        EACH (link, image->links)
            EACH (further, link.image->links)
                inherited_by[further.image->index] = image;
        EACH_REF (link, image->links)
            link->declared = inherited_by[link->image->index] != image;
    }
}

bool import_links(Import *import)
{
    Linker linker = {.import = import};
    EACH (target, import->codemodel.targets)
        if (!target->is_object_library)
            EACH (artifact, target->artifacts)
                map_put(import->arena, &linker.images, artifact,
                        import->targets[target->index].image);
    EACH (target, import->codemodel.targets) {
        Imported *imported = &import->targets[target->index];
        if (!imported->image)
            continue;
        imported->image->link_folder = import_work_folder(import, target);
        if (target->kind == KIND_MODULE)
            add_host_links(import, imported);
        if (target->kind == KIND_STATIC)
            add_archive_links(import, imported);
        else if (!read_link_line(&linker, imported))
            return false;
    }
    mark_declared(import);
    return true;
}
