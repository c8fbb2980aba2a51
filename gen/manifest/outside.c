#include "manifest/outside.h"

#include <inttypes.h>

#include "base/path.h"
#include "base/process.h"
#include "base/response_file.h"
#include "model/compile_line.h"
#include "model/library_search.h"
#include "obj/archive.h"
#include "obj/elf/linker_script.h"
#include "obj/object.h"

typedef struct {
    Arena *arena;
    Spec *spec;
    LibrarySearch search;
    Map seen;
    Buffer stamps;
    OutsideFiles *files;
} OutsideFinder;

// Whether the file is there for the link to read. What the build makes is there once it is needed.
static bool take(OutsideFinder *finder, const char *path)
{
    const Model *model = finder->spec->model;
    const char *name = path_shorten(model->source_dir, path);
    if (path_below(model->build_dir, path)) {
        const Product *product = map_get(&finder->spec->products_by_path, name);
        if (product)
            vec_push(finder->arena, &finder->files->generated, product->path);
        return product != NULL;
    }
    if (file_is_folder(path))
        return false;
    FileStamp stamp = spec_watch(finder->arena, finder->spec, name);
    if (file_exists(path))
        buffer_printf(&finder->stamps, "%s %" PRId64 " %" PRIu64 " %" PRId64 "\n", name,
                      stamp.modified, stamp.size, stamp.changed);
    return file_exists(path);
}

static const char *take_candidate(void *context, const char *path)
{
    OutsideFinder *finder = context;
    path = file_normal_path(finder->arena, path);
    return take(finder, path) ? path : NULL;
}

// A thin archive or a linker script stands for other files. Faults in one are the linker's to tell.
static void follow(OutsideFinder *finder, const char *path, LinkMode mode)
{
    Arena *arena = finder->arena, mapping = {0};
    Diags quiet = {.arena = &mapping};
    Bytes bytes;
    ArchiveMembers members = {0};
    LinkerScript script = {0};
    if (!path || !map_add(arena, &finder->seen, path) || !file_map(&mapping, path, &bytes, NULL))
        return;
    if (archive_is_thin(bytes))
        archive_parse(&mapping, path, bytes, &members, &quiet);
    else if (!object_detect(bytes))
        linker_script_parse(arena, path, bytes, &script, &quiet);

    const char *folder = path_folder(arena, path);
    EACH (member, members)
        take(finder, path_join(arena, folder, member.name));
    library_search_add_folders(&finder->search, script.search_folders);
    EACH (name, script.inputs) {
        LinkArgument input = library_search_script_input(&finder->search, path, name, mode);
        follow(finder, library_search_find(&finder->search, &input, folder), mode);
    }
    arena_free(&mapping);
}

// Any piece of any word may be a file: `@list`, `-Wl,--version-script=v.map`, `-specs=FILE`.
static void take_named_files(OutsideFinder *finder, Strings words)
{
    Arena *arena = finder->arena;
    EACH (word, words) {
        Strings pieces = text_split(arena, word, ",=:");
        if (pieces.count > 1)
            vec_push(arena, &pieces, word + strcspn(word, "=") + (strchr(word, '=') != NULL));
        EACH (piece, pieces) {
            bool is_response_file = *piece == '@';
            const char *path =
                model_build_path(arena, finder->spec->model, piece + is_response_file);
            const char *name = path_shorten(finder->spec->model->source_dir, path);
            bool is_file = file_exists(path) || map_get(&finder->spec->products_by_path, name);
            if (is_file && !map_get(&finder->seen, path) && take(finder, path) &&
                is_response_file) {
                map_add(arena, &finder->seen, path);
                Strings held = {0};
                response_file_read(arena, finder->spec->model->build_dir, piece, &held);
                take_named_files(finder, held);
            }
        }
    }
}

static uint64_t state_of(const OutsideFinder *finder)
{
    return finder->stamps.size ? text_hash(finder->stamps.data, finder->stamps.size) : 0;
}

const OutsideFiles *outside_find(Arena *arena, Spec *spec, Map *answers, Strings command)
{
    OutsideFiles **answer =
        (OutsideFiles **)map_slot(arena, answers, strings_join(arena, command, "\n"));
    if (*answer)
        return *answer;
    *answer = NEW(arena, OutsideFiles);
    OutsideFinder finder = {
        .arena = arena, .spec = spec, .stamps = {.arena = arena}, .files = *answer};
    const char *build_dir = spec->model->build_dir;
    LinkLine line = link_line_parse(arena, command, build_dir);
    finder.search = library_search_start(arena, model_rules(spec->model), &line, build_dir);
    finder.search.test = take_candidate;
    finder.search.context = &finder;
    for (Strings words = command; words.count;) {
        CompileArgument flag = compile_argument_take(&words, false);
        if (flag.role == COMPILE_TOOL_PREFIX)
            library_search_add_folders(&finder.search, STRINGS(flag.value));
    }
    vec_append(arena, &finder.search.folders, toolchain_words(&spec->toolchain, "library_path"));

    EACH_REF (argument, line.arguments) {
        const char *path = link_argument_is_input(argument)
                               ? library_search_find(&finder.search, argument, build_dir)
                               : NULL;
        if (path) {
            vec_push(arena, &finder.files->libraries, path);
            vec_push(arena, &finder.files->words, vec_last(argument->words));
        }
        follow(&finder, path, argument->mode);
        const char *linker = text_after(argument->words.items[0], "-fuse-ld=");
        if (linker && (linker = process_find(arena, text_concat(arena, "ld.", linker))))
            take(&finder, path_join(arena, spec->model->source_dir, linker));
        if (argument->is_written)
            map_add(arena, &finder.seen, model_build_path(arena, spec->model, argument->value));
    }
    take_named_files(&finder, vec_from(command, 1));
    finder.files->state = state_of(&finder);
    return finder.files;
}

// GCC lists a system header by its real path, which stays when a link on the way to it changes.
static void take_system_folder(OutsideFinder *finder, const char *written)
{
    const Model *model = finder->spec->model;
    const char *path = model_build_path(finder->arena, model, written);
    const char *real =
        path_below(model->build_dir, path) ? NULL : file_real_path(finder->arena, path);
    if (!real || text_equal(real, path))
        return;
    spec_watch(finder->arena, finder->spec, path_shorten(model->source_dir, path));
    buffer_printf(&finder->stamps, "%s\n", real);
}

uint64_t outside_compile_state(Arena *arena, Spec *spec, const Compile *compile)
{
    Strings file_flag_endings = STRINGS("list=", "plugin=", "-use=", "auto-profile=");
    Strings words = {0};
    OutsideFinder finder = {.arena = arena,
                            .spec = spec,
                            .stamps = {.arena = arena},
                            .files = NEW(arena, OutsideFiles)};
    Arena scratch = {0};
    CompileArguments arguments = compile_arguments(&scratch, compile, COMPILE_FOR_COMPILER);
    EACH_REF (argument, arguments) {
        const char *word = argument->words.items[0];
        if (argument->role == COMPILE_UNLISTED_INPUT)
            vec_push(arena, &words, argument->value);
        else if (argument->role == COMPILE_FORCED) // GCC lists no precompiled header
            vec_push(arena, &words, text_concat(arena, argument->value, ".gch"));
        else if (argument->role == COMPILE_SYSTEM_FOLDER)
            take_system_folder(&finder, argument->value);
        else if (*word == '@' || (text_starts(word, "-f") &&
                                  vec_any(file_flag_endings, ending, strstr(word, ending))))
            vec_push(arena, &words, word);
    }
    take_named_files(&finder, words);
    arena_free(&scratch);
    return state_of(&finder);
}
