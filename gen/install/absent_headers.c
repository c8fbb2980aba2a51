#include "install/absent_headers.h"

#include "base/file.h"
#include "base/path.h"
#include "manifest/declaration.h"
#include "source/survey.h"

enum { MOST_NAMED = 3 };

// Each file that is copied, and each name by which an #include could find a copy.
static Map installed_names(Arena *arena, const Contents *contents)
{
    Map names = {0};
    EACH (entry, contents->entries) {
        const char *origin = entry->origin ? file_real_path(arena, entry->origin) : NULL;
        if (origin)
            map_add(arena, &names, origin);
        for (const char *slash = entry->path; (slash = strchr(slash, '/'));)
            map_add(arena, &names, ++slash);
    }
    return names;
}

// An #include under a condition may be meant for the library's own sources.
static bool is_absent(const Survey *survey, const Map *installed, const File *header,
                      const Include *include)
{
    return include->file && model_contains(survey->model, include->file->path) &&
           directives_always_include(&header->directives, include) &&
           !map_get(installed, include->file->path) && !map_get(installed, include->name);
}

static void check_library(const Survey *survey, const Map *installed, const Target *library,
                          Diags *diags)
{
    Arena *arena = survey->arena;
    Strings absent = {0};
    Map seen = {0};
    const char *includer = NULL;
    EACH (path, library->headers) {
        const File *header = survey_find(survey, model_source_path(arena, survey->model, path));
        if (!header || !map_get(installed, header->path))
            continue;
        EACH_REF (include, header->directives.includes) {
            if (!is_absent(survey, installed, header, include) ||
                !map_add(arena, &seen, include->file->path))
                continue;
            vec_push(arena, &absent, path_shorten(survey->model->source_dir, include->file->path));
            includer = includer ? includer : path;
        }
    }
    if (!absent.count)
        return;
    declaration_warning(diags, declaration_of_target(library), "headers",
                        "the headers of '%s' include %s, which nothing installs", library->name,
                        strings_list(arena, absent, MOST_NAMED));
    diag_note(diags, "%s includes %s", includer, absent.items[0]);
    diag_help(diags, "add %s to `headers`", absent.count > 1 ? "them" : "it");
}

void absent_headers_warn(const Contents *contents, const Model *model)
{
    if (!vec_any(model->targets, target, target->headers.count))
        return;
    Arena scratch = {0};
    Survey *survey = survey_scan(&scratch, model, 0);
    Map installed = installed_names(&scratch, contents);
    EACH (target, model->targets)
        check_library(survey, &installed, target, contents->diags);
    arena_free(&scratch);
}
