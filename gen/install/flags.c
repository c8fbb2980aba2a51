#include "install/flags.h"

#include "base/file.h"
#include "base/path.h"
#include "install/vendored.h"
#include "manifest/outside_libraries.h"
#include "model/library_search.h"

const char *flags_below_prefix(Arena *arena, const char *path)
{
    return text_concat(arena, PREFIX_MARK "/", path);
}

// The absolute path, if the text of a flag names something in the project; or else NULL.
static const char *project_path(Arena *arena, const Model *model, const char *text)
{
    const char *path = text && strchr(text, '/') ? model_build_path(arena, model, text) : NULL;
    return path && model_contains(model, path) && file_exists(path) ? path : NULL;
}

// A file that is not installed anyway goes in a folder of the project's own.
static const char *place_file(Contents *contents, const Target *owner, const char *path)
{
    Arena *arena = contents->arena;
    EACH (entry, contents->entries)
        if (text_equal(entry->origin, path))
            return entry->path;
    const char *place =
        text_format(arena, "%s/%s/%s", contents->libdir, contents->package, path_base(path));
    contents_add(contents, (Entry){.path = place, .owner = owner, .origin = path});
    return place;
}

// The folder from which the installed headers keep the spelling that they have from `folder`.
static const char *place_folder(const Contents *contents, const Spec *spec, const char *folder)
{
    EACH (entry, contents->entries) {
        const char *spelling = entry->origin ? path_below(folder, entry->origin) : NULL;
        const char *ending = spelling ? text_concat(contents->arena, "/", spelling) : NULL;
        if (ending && path_below(spec->folders.include, entry->path) &&
            text_ends(entry->path, ending))
            return text_slice(contents->arena, entry->path, strlen(entry->path) - strlen(ending));
    }
    return spec->folders.include;
}

// A path in a macro or a prefix map is only text.
void flags_add_compiling(Contents *contents, const Spec *spec, const Target *owner, Strings flags,
                         Strings *words)
{
    Arena *arena = contents->arena;
    EACH (flag, flags) {
        const char *written = flag + (*flag == '-' || *flag == '@' ? strcspn(flag, "./") : 0);
        const char *path = text_starts(flag, "-D") || strstr(flag, "prefix-map")
                               ? NULL
                               : project_path(arena, spec->model, written);
        if (path) {
            const char *place = file_is_folder(path) ? place_folder(contents, spec, path)
                                                     : place_file(contents, owner, path);
            flag = text_replace(arena, flag, written, flags_below_prefix(arena, place));
        }
        vec_push(arena, words, flag);
    }
}

// The project's own file that the input stands for, in any link of the owner's; or NULL.
static const char *find_vendored(Arena *arena, const Spec *spec, const Target *owner,
                                 const LinkArgument *input)
{
    const TargetSpec *declared = spec_target(spec, owner);
    Strings flags = {0}, lists[] = {declared->project->link_flags, declared->project->links,
                                    declared->shared.link_flags,   declared->shared.links,
                                    declared->own.link_flags,      declared->own.links};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        vec_append(arena, &flags, lists[i]);
    const Model *model = spec->model;
    LinkLine line = link_line_parse_flags(arena, flags, spec->model->build_dir);
    LibrarySearch search = library_search_start(arena, model_rules(model), &line, model->build_dir);
    return project_path(arena, model, library_search_find(&search, input, model->build_dir));
}

void flags_add_linking(Contents *contents, const Spec *spec, const Target *owner, Strings flags,
                       Strings *words, Strings *libraries)
{
    Arena *arena = contents->arena;
    LinkLine line = link_line_parse_flags(arena, flags, spec->model->build_dir);
    bool has_modes = vec_any(line.arguments, argument, argument.sets_mode), is_changed = false;
    Strings changed = {0};
    EACH_REF (argument, line.arguments) {
        bool is_input = link_argument_is_input(argument);
        const char *path = is_input ? find_vendored(arena, spec, owner, argument)
                           : argument->is_written
                               ? NULL
                               : project_path(arena, spec->model, argument->value);
        is_changed |= path != NULL;
        if (!path) {
            vec_append(arena, &changed, argument->words);
        } else if (is_input && (argument->kind == ARGUMENT_LIBRARY || argument->words.count == 1)) {
            vec_push(arena, has_modes ? &changed : libraries,
                     flags_below_prefix(arena, vendored_add_linked(contents, owner, path)));
        } else {
            const char *place = is_input               ? vendored_add_linked(contents, owner, path)
                                : file_is_folder(path) ? contents->libdir
                                                       : place_file(contents, owner, path);
            EACH (word, argument->words)
                vec_push(
                    arena, &changed,
                    text_replace(arena, word, argument->value, flags_below_prefix(arena, place)));
        }
    }
    vec_append(arena, words, is_changed ? changed : flags);
}

void flags_add_library(Contents *contents, const Spec *spec, const Target *owner, const char *link,
                       Strings *libraries)
{
    Arena *arena = contents->arena;
    Strings words = {0};
    if (model_contains(spec->model, link)) {
        vec_push(arena, libraries,
                 flags_below_prefix(arena, vendored_add_linked(contents, owner, link)));
        return;
    }
    outside_libraries_add(arena, spec, (Strings){0}, link, &words);
    flags_add_linking(contents, spec, owner, words, libraries, libraries);
}
