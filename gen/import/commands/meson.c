// What Meson says of a build, in meson-info/.
#include <jansson.h>

#include "base/path.h"
#include "import/commands/project.h"

static void release(void *document)
{
    json_decref(document);
}

// NULL, which Jansson reads as empty, if the file cannot be read. It lasts as long as the build.
static json_t *load(const Build *build, const char *name)
{
    const char *path = text_format(build->arena, "%s/meson-info/%s.json", build->build_dir, name);
    json_error_t error;
    json_t *document = json_load_file(path, 0, &error);
    if (document)
        arena_defer(build->arena, release, document);
    else if (json_error_code(&error) != json_error_cannot_open_file)
        diag_warning(build->diags, (Place){path, error.line > 0 ? (unsigned)error.line : 0},
                     "Meson's description was not read: %s", error.text);
    return document;
}

static const char *member(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static void read_target(CommandProject *project, const json_t *target)
{
    Arena *arena = project->build->arena;
    const char *output = json_string_value(json_array_get(json_object_get(target, "filename"), 0));
    Declared *declared = NEW(arena, Declared);
    *declared = (Declared){member(target, "name"), member(target, "defined_in"),
                           text_equal(member(target, "type"), "shared module")};
    if (output && declared->name && !text_equal(member(target, "type"), "custom"))
        map_put(arena, &project->declared, build_resolve(project->build, output), declared);
}

bool meson_survey(CommandProject *project)
{
    Build *build = project->build;
    build->source_dir = member(json_object_get(load(build, "meson-info"), "directories"), "source");
    if (!build->source_dir)
        return false;
    project->build_file = "meson.build";
    const json_t *about = load(build, "intro-projectinfo"), *targets = load(build, "intro-targets");
    project->name = member(about, "descriptive_name");
    if (!text_equal(member(about, "version"), "undefined"))
        project->version = member(about, "version");
    for (size_t i = 0; i < json_array_size(targets); i++)
        read_target(project, json_array_get(targets, i));
    json_t *installed = load(build, "intro-installed");
    for (void *at = json_object_iter(installed); at; at = json_object_iter_next(installed, at))
        if (path_is_absolute(json_object_iter_key(at)))
            vec_push(build->arena, &build->installed,
                     path_join(build->arena, "/", json_object_iter_key(at)));
    return true;
}
