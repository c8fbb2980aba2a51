// A link command is divided into the project's own libraries and everything else:
//
//     cc -Wl,--whole-archive,libplug.a,--no-whole-archive libcore.so.1.2 -lm
//
// links `plug`, whole, and then `core`, and leaves for the driver
//
//     cc -Wl,--whole-archive -Wl,--no-whole-archive -lm
#include "base/file.h"
#include "base/path.h"
#include "graph/driver.h"
#include "import/build.h"
#include "model/library_search.h"

// A link names libx.so.1.2 or libx.1.2.dylib, where the image is libx.so or libx.dylib.
static Image *find_by_file(const Build *build, const char *path)
{
    Arena *arena = build->arena;
    const char *ending = text_ends(path, ".dylib") ? ".dylib" : "";
    char *stem = text_slice(arena, path, strlen(path) - strlen(ending));
    for (bool exact = true;; exact = false) {
        Image *image = map_get(&build->images_by_file, text_concat(arena, stem, ending));
        if (image && (exact || image->kind == KIND_SHARED))
            return image;
        size_t extension = strlen(path_extension(stem));
        if (!extension)
            return NULL;
        stem[strlen(stem) - extension] = '\0';
    }
}

// A Makefile may copy or move a library to another folder, and link it from there.
static Image *find_original(const Build *build, const char *copy)
{
    EACH (image, build->model->images) {
        if (!text_equal(path_base(image->file), path_base(copy)))
            continue;
        FileStamp own = file_stamp(model_build_path(build->arena, build->model, image->file));
        if (target_is_library(image->target) && (!own.size || own.size == file_stamp(copy).size))
            return image;
    }
    return NULL;
}

// The library may not be built yet.
static Image *image_at(const Build *build, const char *path)
{
    const char *real = file_real_path(build->arena, path);
    Image *image = real ? map_get(&build->images_by_file, real) : NULL;
    image = image ? image : find_by_file(build, path_join(build->arena, "/", path));
    return !image && real && build_owns(build, real) ? find_original(build, real) : image;
}

static const char *if_there_or_planned(void *build, const char *path)
{
    return file_exists(path) || image_at(build, path) ? path : NULL;
}

void build_add_link(Build *build, Image *image, Link link)
{
    if (link.image != image)
        vec_push(build->arena, &image->links, link);
}

// Returns whether the argument is one of the project's files.
static bool take_input(Build *build, BuildImage *target, const LibrarySearch *search,
                       LinkArgument input)
{
    Image *image = target->image;
    // A library that is not built yet, and has an unusual name, is just a word to the parser.
    if (input.kind == ARGUMENT_OTHER && !input.value && *input.words.items[0] != '-')
        input = (LinkArgument){ARGUMENT_FILE, input.words.items[0], .mode = input.mode};
    if (!link_argument_is_input(&input))
        return false;
    const char *path = path_join(build->arena, image->link_folder, input.value);
    if (input.kind == ARGUMENT_FILE && map_get(&build->units_by_object, path)) {
        build_take_object(build, target, path);
        return true;
    }
    path = library_search_find(search, &input, image->link_folder);
    Image *library = path ? image_at(build, path) : NULL;
    if (!library)
        return false;
    LinkMode mode = input.mode;
    bool keep = library->kind == KIND_STATIC ? mode.whole_archive : mode.need == NEED_ALWAYS;
    build_add_link(build, image,
                   (Link){.image = library,
                          .keep = keep,
                          .is_reexported = mode.is_reexported,
                          .group = mode.group});
    return true;
}

// A build that stopped early may not have generated the script yet, nor anything that it covers.
static void set_version_script(Build *build, BuildImage *target, const char *path)
{
    if (vec_any(target->units, unit, unit->state != STEP_UNBUILT) || file_exists(path))
        target->image->target->version_script = build_source_path(build, path);
}

static void apply_policy(Build *build, BuildImage *target, const LinkPolicy *policy)
{
    Image *image = target->image;
    bool is_lenient =
        model_rules(build->model)->libraries_allow_undefined && image->kind != KIND_EXECUTABLE;
    image->allows_undefined =
        policy->allows_undefined || (is_lenient && !policy->forbids_undefined);
    image->exports_all |= policy->exports_all;
    EACH (script, policy->version_scripts)
        set_version_script(build, target, path_join(build->arena, image->link_folder, script));
}

// CMake's WINDOWS_EXPORT_ALL_SYMBOLS writes a list of everything, just before the link.
static bool lists_everything(LinkArgument argument)
{
    return argument.kind == ARGUMENT_DEF_FILE && text_ends(argument.value, "/exports.def") &&
           strstr(argument.value, ".dir/");
}

static bool links_as_needed(Build *build, Strings driver)
{
    Arena *arena = build->arena;
    const char *key = strings_join(arena, driver, "\n");
    bool *known = map_get(&build->drivers_as_needed, key);
    if (!known) {
        known = NEW(arena, bool);
        *known = model_rules(build->model)->drops_unused_libraries ||
                 driver_links_as_needed(arena, build->model, driver);
        map_put(arena, &build->drivers_as_needed, key, known);
    }
    return *known;
}

void build_link(Build *build, BuildImage *target, Strings driver, Strings arguments)
{
    Arena *arena = build->arena;
    Image *image = target->image;
    Strings command = {0};
    vec_append(arena, &command, driver);
    vec_append(arena, &command, arguments);
    LinkLine line = link_line_parse(arena, command, image->link_folder);
    LibrarySearch search =
        library_search_start(arena, model_rules(build->model), &line, image->link_folder);
    search.test = if_there_or_planned;
    search.context = build;
    LibraryNeed usual_need = links_as_needed(build, driver) ? NEED_IF_USED : NEED_ALWAYS;
    vec_push(arena, &image->link_command, line.program);
    EACH (argument, line.arguments) {
        if (argument.mode.need == NEED_AS_DRIVER_CHOOSES)
            argument.mode.need = usual_need;
        if (lists_everything(argument))
            image->exports_all = true;
        else if (!take_input(build, target, &search, argument))
            vec_append(arena, &image->link_command, argument.words);
    }
    apply_policy(build, target, &line.policy);
}

static void place_image(Build *build, BuildImage *target, bool *visited, BuildImages *ordered)
{
    if (visited[target->image->index])
        return;
    visited[target->image->index] = true;
    EACH (link, target->image->links)
        place_image(build, build->images.items[link.image->index], visited, ordered);
    vec_push(build->arena, ordered, target);
}

void build_order_images(Build *build, const bool *wanted)
{
    bool *visited = NEW_ARRAY(build->arena, bool, build->images.count);
    BuildImages ordered = {0};
    EACH (target, build->images)
        if (wanted[target->image->index])
            place_image(build, target, visited, &ordered);
    build->images = ordered;
    Model *model = build->model;
    model->images.count = model->targets.count = model->parts.count = ordered.count;
    for (size_t i = 0; i < ordered.count; i++) {
        Image *image = model->images.items[i] = ordered.items[i]->image;
        model->targets.items[i] = image->target;
        model->parts.items[i] = image->parts.items[0];
        image->index = image->target->index = image->parts.items[0]->index = i;
    }
}

// A link command does not tell declared libraries from inherited ones, so one counts as declared if
// no other on the line links it. It counts as private if some dependent's line lacks it.
void build_mark_declared(Build *build)
{
    const Image **inherited_by = NEW_ARRAY(build->arena, const Image *, build->model->images.count);
    const Image **linked_by = NEW_ARRAY(build->arena, const Image *, build->model->images.count);
    EACH (image, build->model->images) {
        EACH (link, image->links)
            linked_by[link.image->index] = image;
        EACH (link, image->links)
            EACH_REF (further, link.image->links) {
                inherited_by[further->image->index] = image;
                further->is_private |= link.image->kind == KIND_SHARED &&
                                       image->kind != KIND_STATIC &&
                                       linked_by[further->image->index] != image;
            }
        EACH_REF (link, image->links)
            link->declared = inherited_by[link->image->index] != image;
    }
}
