// A header is public if the project installs it. In a project that installs none, it is public if
// it lies in a folder named `include`, or if it uses the library's export macro and either defines
// it or is included by another target. It belongs to the libraries that include it without
// inheriting it from a dependency; one that nothing includes belongs to the first library that has
// it on its path.
#include "base/file.h"
#include "base/folder.h"
#include "base/glob.h"
#include "base/path.h"
#include "import/build.h"
#include "source/lexer.h"

static bool is_header(const char *path)
{
    return strings_contain(STRINGS(".h", ".hh", ".hpp", ".hxx", ".h++", ".H", ".cuh"),
                           path_extension(path));
}

// Links to folders are not followed, so that a loop of them cannot trap the walk.
static void list_headers(Arena *arena, const char *path, Strings *headers)
{
    Folder folder = folder_list(arena, path, NULL);
    if (folder.error && is_header(path) && file_exists(path))
        vec_push(arena, headers, path);
    EACH (entry, folder.entries)
        if (entry.name[0] != '.' && !(entry.is_link && entry.kind == ENTRY_FOLDER))
            list_headers(arena, path_join(arena, path, entry.name), headers);
}

// One that compiles some of the same sources, such as a static twin, sees the private headers too.
static BuildImages find_outsiders(const Build *build, const BuildImage *library, Arena *arena)
{
    Map own = {0};
    EACH (unit, library->units)
        map_add(arena, &own, unit->source.path);
    BuildImages outsiders = {0};
    EACH (other, build->images)
        if (!vec_any(other->units, unit, map_get(&own, unit->source.path)))
            vec_push(arena, &outsiders, other);
    return outsiders;
}

static bool mentions(const char *path, const char *macro)
{
    Arena scratch = {0};
    const char *text = file_read(&scratch, path, NULL, NULL);
    bool found = text && strstr(text, macro);
    arena_free(&scratch);
    return found;
}

static bool marks_with(const char *path, const char *macro)
{
    Arena scratch = {0};
    Lexer lexer = lexer_open(&scratch, path);
    Token token = lexer_next_code(&lexer);
    while (token.kind && !token_is(token, macro))
        token = lexer_next_code(&lexer);
    arena_free(&scratch);
    return token.kind;
}

static void list_likely_headers(Build *build, const BuildImage *library, Strings *headers)
{
    EACH (folder, library->include_dirs)
        if (build_owns(build, folder) && text_equal(path_base(folder), "include"))
            list_headers(build->arena, folder, headers);
    const char *macro = library->image->target->api.macro;
    if (!macro)
        return;
    if (library->macro_header && marks_with(library->macro_header, macro))
        vec_push(build->arena, headers, library->macro_header);
    Arena scratch = {0};
    BuildImages outsiders = find_outsiders(build, library, &scratch);
    EACH (input, library->included)
        if (is_header(input->path) &&
            vec_any(outsiders, other, map_get(&other->includes, input->path)) &&
            mentions(input->path, macro))
            vec_push(build->arena, headers, input->path);
    arena_free(&scratch);
}

static Strings list_public_headers(Build *build, BuildImages libraries)
{
    Strings headers = {0};
    EACH (path, build->installed)
        list_headers(build->arena, path, &headers);
    bool installs = headers.count > 0;
    EACH (library, libraries) {
        if (!installs)
            list_likely_headers(build, library, &headers);
        if (library->image->kind == KIND_SHARED)
            vec_push(build->arena, &library->image->target->header_reasons,
                     installs ? "it gets the installed headers that it includes before any "
                                "dependency does, or is the first to have on its path"
                              : "no header is known to be installed, so it gets those under a "
                                "folder named include, and those that use its macro and either "
                                "define it or are included by another target");
    }
    strings_sort_unique(&headers);
    return headers;
}

static void give_header(Build *build, const BuildImage *library, const char *header)
{
    if (library->image->kind == KIND_SHARED)
        vec_push(build->arena, &library->image->target->headers, build_source_path(build, header));
}

static void assign_header(Build *build, BuildImages libraries, const char *header)
{
    bool included = false;
    EACH (library, libraries) {
        if (!map_get(&library->includes, header))
            continue;
        included = true;
        if (!build_inherits(build, library, header))
            give_header(build, library, header);
    }
    EACH (library, libraries) {
        if (!included && library->image->kind == KIND_SHARED &&
            path_below_any(library->include_dirs, header)) {
            give_header(build, library, header);
            return;
        }
    }
}

// Whether the project's own dependents of the library, if it has any, all do without RTTI.
static bool dependents_lack_rtti(const Build *build, const Target *target)
{
    bool lacks = false;
    EACH (image, build->model->images)
        EACH (link, image->links)
            for (size_t i = 0; link.image->target == target && i < image->sources.count; i++) {
                const Compile *compile = image->sources.items[i].compile;
                if (compile && compile->language == LANGUAGE_CXX &&
                    !(lacks = strings_contain(compile->flags, "-fno-rtti")))
                    return false;
            }
    return lacks;
}

// A dependent compiles the headers as the library does, but for the define that exports, and with
// RTTI unless there is reason to think otherwise.
static void add_header_compile(Build *build, Target *target, const Compile *own)
{
    Arena *arena = build->arena;
    Compile *compile = model_add_compile(arena, build->model, own->language);
    compile->compiler = own->compiler;
    compile->folder = own->folder;
    const char *exporting = text_concat(arena, "-D", target->api.define ? target->api.define : "");
    EACH (flag, own->flags) {
        const char *rest = target->api.define ? text_after(flag, exporting) : NULL;
        bool is_own = (rest && (!*rest || *rest == '=')) ||
                      (text_equal(flag, "-fno-rtti") && !dependents_lack_rtti(build, target));
        if (!is_own)
            vec_push(arena, &compile->flags, flag);
    }
    target->header_compiles[own->language] = compile;
    target->guesses_header_compiles = true;
}

static Strings match_headers(Build *build, const char *glob)
{
    Arena *arena = build->arena;
    const char *pattern = path_join(arena, build->source_dir, glob);
    const char *root = pattern;
    while (glob_has_wildcard(root))
        root = path_folder(arena, root);
    Strings below = {0}, matched = {0};
    list_headers(arena, root, &below);
    EACH (path, below)
        if (root == pattern || glob_match(pattern, path))
            vec_push(arena, &matched, build_source_path(build, path));
    return matched;
}

static bool take_headers(Build *build, Target *target, const TargetOverride *override)
{
    if (override->sets_headers)
        target->headers.count = target->header_reasons.count = 0;
    if (override->sets_headers || override->headers.count)
        vec_push(build->arena, &target->header_reasons,
                 build_cite(build, "they are set", override));
    EACH (glob, override->headers) {
        Strings matched = match_headers(build, glob);
        if (!matched.count)
            return diag_error(build->diags, override->place, "%s: no header in %s matches %s",
                              override->origin, build->source_dir, glob);
        vec_append(build->arena, &target->headers, matched);
    }
    strings_sort_unique(&target->headers);
    return true;
}

static void leave_headers(Build *build, Target *target, const TargetOverride *override)
{
    Arena *arena = build->arena;
    EACH (glob, override->exclude) {
        const char *pattern = build_source_path(build, path_join(arena, build->source_dir, glob));
        size_t count = target->headers.count;
        vec_filter(&target->headers, header,
                   !glob_match(pattern, header) && !path_below(pattern, header));
        count -= target->headers.count;
        if (!count)
            diag_warning(build->diags, override->place, "%s: no public header matches %s",
                         override->origin, glob);
        const char *verb =
            text_format(arena, "%s (%zu header%s) is left out", glob, count, text_plural(count));
        vec_push(arena, &target->header_reasons, build_cite(build, verb, override));
    }
}

static bool apply_overrides(Build *build)
{
    EACH (library, build->images) {
        EACH (override, library->overrides) {
            if (!take_headers(build, library->image->target, override))
                return false;
            leave_headers(build, library->image->target, override);
        }
    }
    return true;
}

bool build_guess_headers(Build *build)
{
    BuildImages libraries = {0};
    EACH (target, build->images)
        if (target_is_library(target->image->target))
            vec_push(build->arena, &libraries, target);

    Strings headers = list_public_headers(build, libraries);
    EACH (header, headers)
        assign_header(build, libraries, header);
    if (!apply_overrides(build))
        return false;

    EACH (library, build->images) {
        Target *target = library->image->target;
        target->lacks_headers = target->kind == KIND_SHARED && target->api.macro &&
                                !target->headers.count && !library->overrides.count;
        EACH (unit, library->units)
            if (target->headers.count && unit->source.compile &&
                !target->header_compiles[unit->source.compile->language])
                add_header_compile(build, target, unit->source.compile);
    }
    return true;
}
