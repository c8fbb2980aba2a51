// A link line is parted into the project's own libraries and everything else:
//
//     -Wl,-z,defs -Wl,--whole-archive,libplug.a,--no-whole-archive libcore.so.1.2 -lm
//
// links `plug`, kept, and `core`, and leaves for the driver
//
//     -Wl,-z,defs -Wl,--whole-archive,--no-whole-archive -lm
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "import/cmake/import.h"
#include "model/link_line.h"

typedef struct {
    bool whole_archive, as_needed;
} InputMode;

typedef struct {
    Import *import;
    Map images;            // artifact -> Image
    Map drivers_as_needed; // language -> bool
} Linker;

typedef struct {
    Linker *linker;
    Imported *target;
    Image *image;
    Strings search_path;
    InputMode mode;
    VEC(InputMode) saved_modes;
    const char *previous; // the argument before this one
} Line;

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

static Image *find_by_name(const Line *line, const char *name)
{
    Arena *arena = line->linker->import->arena;
    Strings endings = STRINGS(".so", ".dylib", ".dll.a", ".a");
    EACH (folder, line->search_path) {
        EACH (ending, endings) {
            const char *file =
                name[0] == ':' ? name + 1 : text_format(arena, "lib%s%s", name, ending);
            Image *image = map_get(&line->linker->images, path_join(arena, folder, file));
            if (image)
                return image;
        }
    }
    return NULL;
}

// A library named again, as the members of a cycle are, keeps its first place: there it overrides
// those that follow, and the search comes back to it for whatever they need.
static void add_link(Arena *arena, Image *image, Link link)
{
    EACH_REF (earlier, image->links) {
        if (earlier->image == link.image) {
            earlier->keep |= link.keep;
            return;
        }
    }
    if (link.image != image)
        vec_push(arena, &image->links, link);
}

static const char *line_path(const Line *line, const char *path)
{
    return path_join(line->linker->import->arena, line->image->link_folder, path);
}

// Returns whether the argument is one of the project's files.
static bool take_input(Line *line, const char *argument)
{
    Import *import = line->linker->import;
    const char *name = text_after(argument, "-l"), *whole = text_after(argument, "/WHOLEARCHIVE:");
    if (argument[0] == '-' && !name)
        return false;
    const char *path = line_path(line, whole ? whole : argument);
    if (!name && map_get(&import->units, path)) {
        import_take_object(import, line->target, path);
        return true;
    }
    Image *library = name ? find_by_name(line, name) : find_by_file(line->linker, path);
    if (!library)
        return false;
    bool forced = whole || text_equal(line->previous, "-force_load");
    bool keep =
        library->kind == KIND_STATIC ? forced || line->mode.whole_archive : !line->mode.as_needed;
    add_link(import->arena, line->image, (Link){.image = library, .keep = keep, .group = 1});
    return true;
}

static void follow_mode(Line *line, const char *option)
{
    if (text_equal(option, "push-state"))
        vec_push(line->linker->import->arena, &line->saved_modes, line->mode);
    else if (text_equal(option, "pop-state") && line->saved_modes.count)
        line->mode = line->saved_modes.items[--line->saved_modes.count];
    else if (strings_contain(STRINGS("whole-archive", "no-whole-archive", "all_load"), option))
        line->mode.whole_archive = !text_starts(option, "no-");
    else if (strings_contain(STRINGS("as-needed", "no-as-needed", "dead_strip_dylibs"), option))
        line->mode.as_needed = !text_starts(option, "no-");
}

// A build that stopped early may not have generated the script yet, nor anything that it covers.
static void set_version_script(Line *line, const char *path)
{
    bool compiled = false;
    EACH (unit, line->target->units)
        compiled = compiled || unit->state != UNIT_UNBUILT;
    if (compiled || file_exists(path))
        line->image->target->version_script = import_source_path(line->linker->import, path);
}

static void follow_policy(Line *line)
{
    Image *image = line->image;
    LinkPolicy flags =
        link_line_parse(line->linker->import->arena, image->link_command, image->link_folder)
            .policy;
    bool is_lenient = model_rules(line->linker->import->model)->libraries_allow_undefined &&
                      image->kind != KIND_EXECUTABLE;
    image->allows_undefined = flags.allows_undefined || (is_lenient && !flags.forbids_undefined);
    image->exports_all |= flags.exports_all;
    EACH (script, flags.version_scripts)
        set_version_script(line, line_path(line, script));
}

// WINDOWS_EXPORT_ALL_SYMBOLS writes a list of everything, just before the link.
static void follow_export_list(Line *line, const char *argument)
{
    line->image->exports_all = true;
    if (!text_ends(argument, "/exports.def") || !strstr(argument, ".dir/"))
        diag_warning(line->linker->import->diags, line->image->target->place,
                     "%s is not read: %s is taken to export all that it defines",
                     path_base(argument), line->image->name);
}

static bool takes_value(const char *argument)
{
    return strings_contain(STRINGS("-z", "-L", "-undefined", "-version-script", "--version-script",
                                   "-rpath", "-rpath-link", "-soname", "-u", "--exclude-libs"),
                           argument);
}

// Returns whether the argument stays in the driver's command.
static bool follow_argument(Line *line, const char *argument)
{
    Arena *arena = line->linker->import->arena;
    bool stays = true;
    if (takes_value(line->previous)) {
        if (text_equal(line->previous, "-L"))
            vec_push(arena, &line->search_path, line_path(line, argument));
    } else if (text_starts(argument, "-L") && argument[2]) {
        vec_push(arena, &line->search_path, line_path(line, argument + 2));
    } else if (take_input(line, argument)) {
        stays = false;
    } else if (argument[0] == '-') {
        follow_mode(line, argument + strspn(argument, "-"));
    } else if (text_ends(argument, ".def")) {
        follow_export_list(line, argument);
        stays = false;
    }
    line->previous = argument;
    return stays;
}

// Takes back the words that led up to an argument which has been taken out.
static void drop_introducers(Strings *command)
{
    Strings introducers = STRINGS("-Xlinker", "-force_load", "-Wl,-force_load");
    while (command->count && strings_contain(introducers, vec_last(*command)))
        command->count--;
}

static void follow_word(Line *line, const char *word)
{
    Arena *arena = line->linker->import->arena;
    Strings *command = &line->image->link_command;
    if (!text_starts(word, "-Wl,")) {
        if (text_equal(word, "-Xlinker") || follow_argument(line, word))
            vec_push(arena, command, word);
        else
            drop_introducers(command);
        return;
    }
    Strings arguments = text_split(arena, word + strlen("-Wl,"), ","), kept = {0};
    EACH (argument, arguments) {
        if (follow_argument(line, argument))
            vec_push(arena, &kept, argument);
        else
            drop_introducers(kept.count ? &kept : command);
    }
    if (kept.count)
        vec_push(arena, command, text_concat(arena, "-Wl,", strings_join(arena, kept, ",")));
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
    vec_append(arena, &image->link_command, driver);
    if (target->link_sysroot)
        vec_push(arena, &image->link_command,
                 text_concat(arena, "--sysroot=", target->link_sysroot));
    if (image->kind != KIND_EXECUTABLE && !text_equal(compiler->family, "clang-cl"))
        vec_push(arena, &image->link_command, "-shared");

    Line line = {.linker = linker, .target = imported, .image = image, .previous = ""};
    line.mode.as_needed = model_rules(import->model)->drops_unused_libraries ||
                          driver_links_as_needed(linker, target->link_language, driver);
    Strings words = {0};
    import_words(import, target, linker_fragments(target, compiler), &words);
    EACH (word, words)
        follow_word(&line, word);
    follow_policy(&line);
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
