#include "graph/link_inputs.h"

#include <limits.h>

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "model/runtime_library.h"
#include "obj/archive.h"
#include "obj/elf/linker_script.h"
#include "obj/object.h"

typedef struct {
    Arena *arena;
    const Model *model;
    DriverQuestion question;
    LibrarySearch search;
    bool has_default_folders;
    Map *files;       // see link_inputs_find
    Map open_scripts; // a set of real paths, since a script may name itself
    LinkInputs inputs;
    ScriptArgument argument; // the one at hand
} InputFinder;

static void note_unknown(InputFinder *finder, const char *name, const char *why)
{
    const char *reason = text_format(finder->arena, "%s %s", name, why);
    strings_add(finder->arena, &finder->inputs.unknown, reason);
}

static void note_opaque(InputFinder *finder, const char *name, const char *why)
{
    note_unknown(finder, name, why);
    vec_push(finder->arena, &finder->inputs.opaque, text_format(finder->arena, "%s %s", name, why));
}

// To learn the linker's own folders takes a process, so that waits until they are needed.
static const char *find_input(InputFinder *finder, const LinkArgument *input, const char *here)
{
    const char *path = library_search_find(&finder->search, input, here);
    if (path || finder->has_default_folders)
        return path;
    finder->has_default_folders = true;
    library_search_add_folders(
        &finder->search, driver_default_folders(finder->arena, finder->model, finder->question));
    return library_search_find(&finder->search, input, here);
}

static bool read_script(InputFinder *finder, const char *path, Bytes text, LinkerScript *script)
{
    Diags diags = {.arena = finder->arena};
    if (!linker_script_parse(finder->arena, path, text, script, &diags))
        return false;
    strings_add(finder->arena, &finder->inputs.scripts, path);
    vec_append(finder->arena, &finder->inputs.assigned, script->defined);
    vec_append(finder->arena, &finder->inputs.required, script->required);
    vec_append(finder->arena, &finder->inputs.versions, script->versions);
    finder->argument.has_versions |= script->versions.count;
    finder->argument.lays_out |= script->lays_out;
    ScriptSections *sections = &finder->inputs.sections;
    sections->named |= script->sections.named;
    sections->last |= script->sections.last;
    sections->replaces_layout |= script->sections.replaces_layout;
    library_search_add_folders(&finder->search, script->search_folders);
    return true;
}

static bool is_in_build_folder(const InputFinder *finder, const char *path)
{
    return path_below(finder->model->build_dir,
                      path_join(finder->arena, finder->question.folder, path)) != NULL;
}

static void note_missing(InputFinder *finder, const LinkArgument *input)
{
    bool is_sought = input->kind == ARGUMENT_LIBRARY;
    const char *name = text_concat(finder->arena, is_sought ? "-l" : "", input->value);
    note_unknown(finder, name, "was not found");
    finder->inputs.has_missing = true;
    bool may_be_made =
        is_sought ? vec_any(finder->search.folders, folder, is_in_build_folder(finder, folder))
                  : is_in_build_folder(finder, name);
    if (!may_be_made)
        vec_push(finder->arena, &finder->inputs.missing, name);
}

typedef struct {
    const char *path; // the real one, or NULL
    bool is_mapped;
    Bytes bytes;
} InputFile;

// A driver names each of its own libraries several times, and in every link.
static InputFile open_input(InputFinder *finder, const char *found)
{
    InputFile *file = MAP_VALUE(finder->arena, finder->files, found, InputFile);
    if (!file->path && (file->path = file_real_path(finder->arena, found)))
        file->is_mapped = file_map(finder->arena, file->path, &file->bytes, NULL);
    return *file;
}

static void add_input(InputFinder *finder, LinkArgument input, const char *here, bool is_toolchain)
{
    Arena *arena = finder->arena;
    const char *found = find_input(finder, &input, here);
    InputFile file = found ? open_input(finder, found) : (InputFile){0};
    const char *path = file.path;
    if (!path) {
        note_missing(finder, &input);
        return;
    }
    // libtool names the start files itself.
    is_toolchain |= runtime_library_kind(found) || runtime_library_is_per_image(found);
    LinkerScript script = {0};
    if (file.is_mapped && object_detect(file.bytes))
        vec_push(arena, &finder->inputs.files,
                 (LinkInput){path, is_toolchain, input.mode, input.words.count ? input.value : NULL,
                             .found_as = path_base(found),
                             .lacks_index =
                                 archive_lacks_index(file.bytes, finder->model->platform.format)});
    else if (file.is_mapped && (text_ends(path, ".tbd") || text_ends(path, ".res")))
        note_opaque(finder, path, "could not be read");
    else if (!file.is_mapped || !read_script(finder, path, file.bytes, &script))
        note_unknown(finder, path, "could not be read");
    if (!script.inputs.count || map_get(&finder->open_scripts, path))
        return;
    map_put(arena, &finder->open_scripts, path, finder);
    input.mode.group = input.mode.group ? input.mode.group : UINT_MAX;
    EACH (name, script.inputs)
        add_input(finder, library_search_script_input(&finder->search, path, name, input.mode),
                  path_folder(arena, found), is_toolchain);
    map_put(arena, &finder->open_scripts, path, NULL);
}

static void add_argument(InputFinder *finder, const LinkArgument *argument, bool is_toolchain)
{
    LinkInputs *inputs = &finder->inputs;
    ScriptArgument *script = &finder->argument;
    *script = (ScriptArgument){argument->value, .first = inputs->files.count};
    add_input(finder, *argument, finder->question.folder, is_toolchain);
    script->count = inputs->files.count - script->first;
    if (!script->count || !inputs->files.items[script->first].written)
        vec_push(finder->arena, &inputs->script_arguments, *script);
}

LinkInputs link_inputs_find(Arena *arena, const Model *model, DriverQuestion question, Map *files)
{
    const PlatformRules *rules = model_rules(model);
    const char *trouble = NULL;
    LinkLine asked = link_line_parse(arena, question.command, question.folder);
    LinkLine line =
        link_line_parse(arena, driver_link_line(arena, model, question, &trouble), question.folder);
    // Only GNU ld has folders of its own to ask about.
    InputFinder finder = {arena,
                          model,
                          question,
                          library_search_start(arena, rules, &line, question.folder),
                          .has_default_folders = rules->looks_back,
                          .files = files};
    if (trouble)
        vec_push(arena, &finder.inputs.unknown, trouble);
    else if (rules->has_msvc_rules && !line.policy.no_default_libraries)
        note_opaque(&finder, "the default libraries that objects ask for", "were not read");
    // Clang will not print a command that names a file which is not there.
    EACH_REF (argument, asked.arguments)
        if (trouble && argument->kind == ARGUMENT_FILE && path_is_absolute(argument->value) &&
            !file_exists(argument->value))
            note_missing(&finder, argument);
    EACH (file, line.unread)
        note_unknown(&finder, file, "was not read");
    Map named = {0};
    EACH_REF (argument, asked.arguments)
        if (link_argument_is_input(argument))
            map_add(arena, &named, argument->value);
    EACH_REF (argument, line.arguments) {
        if (argument->kind == ARGUMENT_FRAMEWORK)
            note_opaque(&finder, argument->value, "was not read");
        else if (link_argument_is_input(argument))
            add_argument(&finder, argument, !map_get(&named, argument->value));
    }
    finder.inputs.is_pie = line.policy.is_pie;
    finder.inputs.search = finder.search;
    return finder.inputs;
}
