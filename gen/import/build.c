#include "import/build.h"

#include "base/file.h"
#include "base/path.h"
#include "base/response_file.h"
#include "base/shell.h"
#include "base/system.h"
#include "model/compile_line.h"
#include "source/dialect.h"

// The build folder is another tool's, so what only saves time is kept with the user's other caches.
static const char *find_cache_dir(Arena *arena)
{
    const char *caches = system_variable("XDG_CACHE_HOME"), *home = system_variable("HOME");
    if (caches && path_is_absolute(caches))
        return path_join(arena, caches, "cleave");
    return home && path_is_absolute(home) ? path_join(arena, home, ".cache/cleave") : NULL;
}

bool build_start(Build *build)
{
    Arena *arena = build->arena;
    Model *model = build->model = NEW(arena, Model);
    model->cache_dir = find_cache_dir(arena);
    model->build_dir = file_real_path(arena, build->build_dir);
    model->source_dir = file_real_path(arena, build->source_dir);
    return model->source_dir ||
           diag_errno(build->diags, build->source_dir, "open the source folder");
}

BuildImage *build_add_image(Build *build, const char *name, Kind kind, Place place, Strings files)
{
    Arena *arena = build->arena;
    Target *target = model_add_target(arena, build->model, name, kind);
    Part *part = model_add_part(arena, build->model, target, name);
    Image *image = model_add_image(arena, build->model, target, name);
    if (place.file)
        target->place = part->place = (Place){build_source_path(build, place.file), place.line};
    target->folder = ".";
    part->image = image;
    vec_push(arena, &image->parts, part);
    image->file = build_product_path(build, files.items[0]);
    EACH (file, files)
        map_put(arena, &build->images_by_file, file, image);

    BuildImage *added = NEW(arena, BuildImage);
    added->image = image;
    vec_push(arena, &build->images, added);
    return added;
}

const Compile *build_add_compile(Build *build, Language language, Strings compiler, Strings flags,
                                 const char *folder)
{
    Compile *compile = model_add_compile(build->arena, build->model, language);
    compile->compiler = compiler;
    compile->folder = folder;
    compile->flags = response_files_expand(build->arena, folder, flags);
    return compile;
}

void build_add_unit(Build *build, CompileStep unit)
{
    CompileStep *added = NEW(build->arena, CompileStep);
    *added = unit;
    added->written = unit.source.object;
    added->state = file_exists(unit.source.object) ? STEP_FRESH : STEP_UNBUILT;
    vec_push(build->arena, &build->units, added);
    map_put(build->arena, &build->units_by_object, unit.source.object, added);
}

void build_take_object(Build *build, BuildImage *target, const char *path)
{
    if (!map_get(&build->units_by_object, path))
        build_add_unit(build, (CompileStep){.source = {.path = path, .object = path}});
    vec_push(build->arena, &target->units, map_get(&build->units_by_object, path));
}

static bool compiles_hidden(const Compile *compile)
{
    bool hidden = false;
    EACH (flag, compile->flags)
        if (strstr(flag, "-fvisibility="))
            hidden = strstr(flag, "=hidden") || strstr(flag, "=internal");
    return hidden;
}

static void add_sources(Build *build, const BuildImage *target)
{
    Arena *arena = build->arena;
    Image *image = target->image;
    bool hidden = model_rules(build->model)->needs_dllimport;
    EACH (unit, target->units) {
        Source source = unit->source;
        ImportedSource *imported = NEW(arena, ImportedSource);
        *imported = unit->imported;
        imported->link_name = map_get(&target->link_names, unit->written);
        if (!imported->link_name)
            imported->link_name = path_relative(arena, image->link_folder, unit->written);
        source.imported = imported;
        source.path = build_source_path(build, source.path);
        source.object = build_product_path(build, source.object);
        source.part = image->parts.items[0];
        hidden = hidden || (source.compile && compiles_hidden(source.compile));
        if (unit->state != STEP_FRESH)
            vec_push(arena, unit->state == STEP_STALE ? &image->stale : &image->unbuilt,
                     source.path);
        if (unit->state != STEP_UNBUILT)
            vec_push(arena, &image->sources, source);
    }
    image->target->visibility = hidden ? VISIBILITY_HIDDEN : VISIBILITY_DEFAULT;
}

// Fills in `include_dirs` and `defines`, and returns the folders of the project's own headers. A
// source from elsewhere brings its own folder and those of its -I flags.
static Strings find_header_folders(const Build *build, BuildImage *target)
{
    Arena *arena = build->arena;
    Strings own = {0};
    vec_push(arena, &own, build->source_dir);
    vec_push(arena, &own, build->build_dir);
    Dialect dialect = {0};
    Strings plain = {0}; // the folders of -I
    EACH (unit, target->units) {
        const Source *source = &unit->source;
        if (source->compile && source->compile != dialect.compile) {
            dialect = dialect_read(arena, source->compile);
            vec_append(arena, &target->include_dirs, dialect.folders);
            vec_append(arena, &target->defines, dialect.defines);
            CompileArguments arguments =
                compile_arguments(arena, source->compile, COMPILE_FOR_COMPILER);
            plain = compile_folders(arena, source->compile, arguments, COMPILE_FOLDER);
        }
        if (!source->compile || build_owns(build, source->path))
            continue;
        vec_push(arena, &own, path_folder(arena, source->path));
        vec_append(arena, &own, plain);
    }
    strings_sort_unique(&target->include_dirs);
    strings_sort_unique(&target->defines);
    strings_sort_unique(&own);
    return own;
}

static void list_included(const Build *build, BuildImage *target)
{
    Strings folders = find_header_folders(build, target);
    EACH (unit, target->units) {
        EACH (input, unit->inputs) {
            if (input->listed_for != target->image && path_below_any(folders, input->path)) {
                vec_push(build->arena, &target->included, input);
                map_add(build->arena, &target->includes, input->path);
            }
            input->listed_for = target->image;
        }
    }
}

static bool require_objects(Build *build)
{
    const char *name = build->name;
    const Image *unbuilt = NULL;
    EACH (image, build->model->images) {
        if (image->sources.count)
            return true;
        if (!unbuilt && image->unbuilt.count)
            unbuilt = image;
    }
    if (!unbuilt)
        return diag_error(build->diags, IN_FILE(name),
                          "this build has no libraries or executables");
    diag_error(build->diags, IN_FILE(name), "nothing has been compiled in this build");
    diag_note(build->diags, "%s", image_describe_gaps(build->arena, unbuilt));
    diag_help(build->diags, "run `%s` first; its links need not succeed",
              shell_join(build->arena, build->command));
    return false;
}

static bool attach_override(Build *build, const TargetOverride *override)
{
    Image *image = model_find_image(build->model, override->target);
    if (image) {
        vec_push(build->arena, &build->images.items[image->index]->overrides, override);
        if (override->api)
            image->target->api.macro = override->api;
        if (override->budget.size || override->budget.exports)
            image->budget = override->budget;
        return true;
    }
    Strings names = {0};
    EACH (other, build->model->targets)
        vec_push(build->arena, &names, other->name);
    // The file serves every configuration, and some may not build the target.
    bool is_flag = !override->place.file;
    const char *claim = text_format(build->arena, "%s: the build has no target named %s",
                                    override->origin, override->target);
    if (is_flag)
        diag_error(build->diags, override->place, "%s", claim);
    else
        diag_warning(build->diags, override->place, "%s", claim);
    diag_suggest(build->diags, override->target, names);
    return !is_flag;
}

Model *build_finish(Build *build, const Overrides *overrides)
{
    build_mark_declared(build);
    build_judge_freshness(build);
    EACH (target, build->images) {
        add_sources(build, target);
        list_included(build, target);
    }
    if (!require_objects(build))
        return NULL;
    vec_append(build->arena, &build->model->suppressions, overrides->suppressions);
    bool attached = true;
    EACH_REF (override, overrides->targets)
        attached &= attach_override(build, override);
    if (!attached)
        return NULL;
    build_guess_macros(build);
    return build_guess_headers(build) ? build->model : NULL;
}

const char *build_source_path(const Build *build, const char *path)
{
    return path_shorten(build->source_dir, path);
}

const char *build_product_path(const Build *build, const char *path)
{
    return path_shorten(build->build_dir, path);
}

bool build_owns(const Build *build, const char *path)
{
    return path_below(build->source_dir, path) || path_below(build->build_dir, path);
}

const char *build_resolve(const Build *build, const char *path)
{
    const char *real = build_owns(build, path) ? NULL : file_real_path(build->arena, path);
    return real && build_owns(build, real) ? real : path;
}

bool build_inherits(const Build *build, const BuildImage *target, const char *header)
{
    return vec_any(target->image->links, link,
                   map_get(&build->images.items[link.image->index]->includes, header));
}

const char *build_cite(Build *build, const char *verb, const TargetOverride *override)
{
    Place place = override->place;
    return place.file ? text_format(build->arena, "%s at %s:%u", verb, place.file, place.line)
                      : text_format(build->arena, "%s by %s", verb, override->origin);
}
