#include "import/cmake/cmake.h"

#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "import/cmake/import.h"
#include "import/cmake/macro_scan.h"

// The build folder is CMake's, so what only saves time is kept with the user's other caches.
static const char *find_cache_dir(Arena *arena)
{
    const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (caches && path_is_absolute(caches))
        return path_join(arena, caches, "cleave");
    return home && path_is_absolute(home) ? path_join(arena, home, ".cache/cleave") : NULL;
}

static bool holds_most_sources(const Codemodel *codemodel, const char *folder)
{
    size_t inside = 0, outside = 0;
    EACH (target, codemodel->targets) {
        EACH_REF (source, target->sources) {
            bool is_made = path_below(codemodel->build_dir, source->path) != NULL;
            if (!is_made && path_below(folder, source->path))
                inside++;
            else if (!is_made)
                outside++;
        }
    }
    return inside >= outside;
}

// Some projects keep their CMakeLists.txt in a subfolder, such as build/cmake.
static const char *find_source_dir(Arena *arena, const Codemodel *codemodel)
{
    enum { DEEPEST = 3 };
    const char *folder = codemodel->source_dir;
    if (text_equal(folder, codemodel->build_dir))
        return folder;
    for (int depth = 0; depth <= DEEPEST && !text_equal(folder, "/"); depth++) {
        if (holds_most_sources(codemodel, folder))
            return folder;
        folder = path_folder(arena, folder);
    }
    return codemodel->source_dir;
}

static bool start_model(Import *import)
{
    Arena *arena = import->arena;
    const Codemodel *codemodel = &import->codemodel;
    import->source_dir = find_source_dir(arena, codemodel);
    const char *source_dir = file_real_path(arena, import->source_dir);
    if (!source_dir)
        return diag_errno(import->diags, import->source_dir, "open the source folder");
    if (!text_equal(file_real_path(arena, codemodel->build_dir), import->tree.folder))
        return diag_error(import->diags, IN_FILE(import->reply.codemodel),
                          "this reply describes another build, %s", codemodel->build_dir);

    const char *version = tree_variable(&import->tree, "CMAKE_PROJECT_VERSION");
    import->model = NEW(arena, Model);
    *import->model = (Model){
        .name = codemodel->name,
        .version = *version ? version : NULL,
        .source_dir = source_dir,
        .build_dir = import->tree.folder,
        .cache_dir = find_cache_dir(arena),
        .platform = tree_platform(arena, &import->tree, import->reply.cmake_version),
    };
    import->model->platform.compiler = "gcc";
    import->targets = NEW_ARRAY(arena, Imported, codemodel->targets.count);
    return true;
}

// A CMake target is one image with one part.
static Image *add_image(Import *import, const CmakeTarget *declared)
{
    Arena *arena = import->arena;
    Target *target = model_add_target(arena, import->model, declared->name, declared->kind);
    Part *part = model_add_part(arena, import->model, target, declared->name);
    Image *image = model_add_image(arena, import->model, target, declared->name);
    if (declared->place.file)
        target->place = part->place =
            (Place){import_source_path(import, declared->place.file), declared->place.line};
    target->folder = ".";
    part->image = image;
    vec_push(arena, &image->parts, part);
    image->file = import_build_path(import, declared->artifacts.items[0]);
    return image;
}

// Dependencies first. Static libraries that need each other come in any order.
static void add_target(Import *import, const CmakeTarget *declared)
{
    Imported *target = &import->targets[declared->index];
    if (target->declared)
        return;
    target->declared = declared;
    EACH (dependency, declared->dependencies)
        add_target(import, dependency);
    if (declared->is_object_library)
        return;
    target->image = add_image(import, declared);
    vec_push(import->arena, &import->by_image, target);
}

static bool compiles_hidden(const Compile *compile)
{
    bool hidden = false;
    EACH (flag, compile->flags)
        if (strstr(flag, "-fvisibility="))
            hidden = strstr(flag, "=hidden") || strstr(flag, "=internal");
    return hidden;
}

static void add_include_dirs(Arena *arena, Imported *target)
{
    const CmakeGroup *previous = NULL;
    EACH (unit, target->units) {
        if (!unit->group || unit->group == previous)
            continue;
        previous = unit->group;
        vec_append(arena, &target->include_dirs, unit->group->include_dirs);
        vec_append(arena, &target->include_dirs, unit->group->system_include_dirs);
    }
    strings_sort_unique(&target->include_dirs);
}

// The sources that a unity file includes; none for any other file.
static Strings unity_members(const Import *import, const char *path)
{
    Arena *arena = import->arena;
    const char *text = strstr(path, ".dir/Unity/") ? file_read(arena, path, NULL, NULL) : NULL;
    Strings members = macro_scan_directives(arena, text ? text : "").includes;
    EACH_REF (member, members)
        *member = import_source_path(import, path_join(arena, path_folder(arena, path), *member));
    return members;
}

static void add_sources(Import *import, const Imported *imported)
{
    Arena *arena = import->arena;
    Image *image = imported->image;
    bool hidden = model_rules(import->model)->needs_dllimport;
    EACH (unit, imported->units) {
        const char *path = import_source_path(import, unit->source);
        hidden = hidden || (unit->compile && compiles_hidden(unit->compile));
        if (unit->state == UNIT_UNBUILT) {
            vec_push(arena, &image->unbuilt, path);
            continue;
        }
        if (unit->state == UNIT_STALE)
            vec_push(arena, &image->stale, path);
        vec_push(arena, &image->sources,
                 (Source){.path = path,
                          .object = import_build_path(import, unit->object),
                          .compile = unit->compile,
                          .part = image->parts.items[0],
                          .generated = unit->generated,
                          .listed_as = unit->listed_as,
                          .members = unity_members(import, unit->source)});
    }
    image->target->visibility = hidden ? VISIBILITY_HIDDEN : VISIBILITY_DEFAULT;
}

static bool require_objects(Import *import, const char *build_dir)
{
    const Image *unbuilt = NULL;
    EACH (image, import->model->images) {
        if (image->sources.count)
            return true;
        if (!unbuilt && image->unbuilt.count)
            unbuilt = image;
    }
    if (!unbuilt)
        return diag_error(import->diags, IN_FILE(build_dir),
                          "this build has no libraries or executables");
    diag_error(import->diags, IN_FILE(build_dir), "nothing has been compiled in this build");
    diag_note(import->diags, "%s", image_describe_gaps(import->arena, unbuilt));
    diag_help(import->diags, "run `%s` first; its links need not succeed",
              shell_join(import->arena, STRINGS("cmake", "--build", build_dir)));
    return false;
}

Model *cmake_load(Arena *arena, const char *build_dir, CmakeOverrides overrides, Diags *diags)
{
    Import import = {.arena = arena, .diags = diags};
    if (!tree_open(arena, build_dir, &import.tree, diags) ||
        !reply_obtain(arena, &import.tree, &import.reply, diags) ||
        !codemodel_read(arena, &import.reply, &import.codemodel, diags) || !start_model(&import))
        return NULL;
    EACH (target, import.codemodel.targets)
        add_target(&import, target);
    if (!import_units(&import) || !import_links(&import))
        return NULL;
    import_freshness(&import);
    EACH (target, import.by_image) {
        add_sources(&import, target);
        add_include_dirs(arena, target);
    }
    bool ready = require_objects(&import, build_dir) &&
                 import_export_macros(&import, overrides.apis) &&
                 import_public_headers(&import, overrides.headers);
    return ready ? import.model : NULL;
}
