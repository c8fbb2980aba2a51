#include "manifest/outside.h"

#include <inttypes.h>

#include "base/path.h"
#include "base/process.h"
#include "base/response_file.h"
#include "base/shell.h"
#include "model/link_line.h"
#include "obj/archive.h"
#include "obj/elf/linker_script.h"
#include "obj/object.h"

typedef struct {
    Arena *arena;
    Spec *spec;
    Strings folders; // absolute, in the order that they are searched
    Map seen;
    Buffer stamps;
    OutsideFiles *files;
} Finder;

// Whether the file is there for the link to read. What the build makes is there once it is needed.
static bool take(Finder *finder, const char *path)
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

// `near` is where a file's path starts from. NULL if the input is nowhere.
static const char *search(Finder *finder, const LinkArgument *input, const char *near)
{
    Arena *arena = finder->arena;
    const char *path = path_join(arena, near, input->value);
    if (input->kind != ARGUMENT_LIBRARY && take(finder, path))
        return path;
    Strings names = link_argument_files(arena, model_rules(finder->spec->model), input);
    EACH (folder, finder->folders)
        EACH (name, names)
            if (take(finder, path = path_join(arena, folder, name)))
                return path;
    return NULL;
}

// A thin archive or a linker script stands for other files. Faults in one are the linker's to tell.
static void follow(Finder *finder, const char *path)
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
        linker_script_parse(&mapping, path, bytes, &script, &quiet);

    const char *folder = path_folder(arena, path);
    EACH (member, members)
        take(finder, path_join(arena, folder, member.name));
    EACH (word, script.inputs) {
        const char *name = text_after(word, "-l");
        LinkArgument input = {.kind = name ? ARGUMENT_LIBRARY : ARGUMENT_FILE,
                              .value = name ? name : word};
        follow(finder, search(finder, &input, folder));
    }
    arena_free(&mapping);
}

// Any piece of any word may be a file: `@list`, `-Wl,--version-script=v.map`, `-specs=FILE`.
static void take_named_files(Finder *finder, Strings words)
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

static uint64_t state_of(const Finder *finder)
{
    return finder->stamps.size ? text_hash(finder->stamps.data, finder->stamps.size) : 0;
}

const OutsideFiles *outside_find(Arena *arena, Spec *spec, Map *answers, Strings command)
{
    OutsideFiles **answer = (OutsideFiles **)map_slot(arena, answers, shell_join(arena, command));
    if (*answer)
        return *answer;
    *answer = NEW(arena, OutsideFiles);
    Finder finder = {.arena = arena, .spec = spec, .stamps = {.arena = arena}, .files = *answer};
    const char *build_dir = spec->model->build_dir;
    LinkLine line = link_line_parse(arena, command, build_dir);
    EACH (folder, line.search_folders)
        vec_push(arena, &finder.folders, path_join(arena, build_dir, folder));
    vec_append(arena, &finder.folders, toolchain_words(&spec->toolchain, "library_path"));

    EACH_REF (argument, line.arguments) {
        const char *path =
            link_argument_is_input(argument) ? search(&finder, argument, build_dir) : NULL;
        if (path) {
            vec_push(arena, &finder.files->libraries, path);
            vec_push(arena, &finder.files->words, vec_last(argument->words));
        }
        follow(&finder, path);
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

uint64_t outside_compile_state(Arena *arena, Spec *spec, Strings flags)
{
    Strings forms = STRINGS("@*", "-*specs=*", "--config=*", "-f*list=*", "-f*profile*-use=*",
                            "-fauto-profile=*", "-f*plugin=*");
    Strings words = {0};
    EACH (flag, flags)
        if (*flag == '@' || strchr(flag, '='))
            EACH (form, forms)
                if (glob_match_name(form, flag))
                    vec_push(arena, &words, flag);
    if (!words.count)
        return 0;
    Finder finder = {.arena = arena,
                     .spec = spec,
                     .stamps = {.arena = arena},
                     .files = NEW(arena, OutsideFiles)};
    take_named_files(&finder, words);
    return state_of(&finder);
}
