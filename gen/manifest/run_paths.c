// One set of relative paths serves the build folder and the installed tree, so installing is
// copying. An image that is installed must hold no path to the sources, so it reaches a prebuilt
// library there by way of a link in the build folder. Installed, it finds a copy in lib/.
#include "manifest/run_paths.h"

#include <inttypes.h>

#include "base/path.h"
#include "manifest/layout.h"
#include "model/link_line.h"

typedef struct {
    Arena *arena;
    Spec *spec;
    const Image *image;
    Strings *words; // where the next ones go
    Map added;
} RunPathFinder;

static void add(RunPathFinder *finder, const char *key, const char *folder)
{
    key = text_equal(folder, ".") ? "link.rpath_here" : key;
    if (map_add(finder->arena, &finder->added, folder))
        toolchain_fill(finder->arena, finder->words, toolchain_words(&finder->spec->toolchain, key),
                       folder);
}

static void add_relative(RunPathFinder *finder, const char *from, const char *to)
{
    Arena *arena = finder->arena;
    add(finder, "link.rpath_relative",
        path_relative(arena, path_join(arena, "/", from), path_join(arena, "/", to)));
}

static const char *installed_folder(const RunPathFinder *finder, const Image *image)
{
    const TargetSpec *target = spec_target(finder->spec, image->target);
    bool moves = target->install_folder && !target->install_by_default;
    return moves ? target->install_folder
                 : spec_installed(finder->arena, finder->spec,
                                  path_folder(finder->arena, image->file));
}

static void add_project_folders(RunPathFinder *finder)
{
    const Image *image = finder->image;
    bool has_usual = false; // the paths that serve every library which is installed by default
    EACH (link, image->links) {
        if (link.image->kind != KIND_SHARED)
            continue;
        bool moves = !spec_target(finder->spec, link.image->target)->install_by_default;
        if (!has_usual)
            add_relative(finder, path_folder(finder->arena, image->file),
                         path_folder(finder->arena, link.image->file));
        if (!has_usual || moves)
            add_relative(finder, installed_folder(finder, image),
                         installed_folder(finder, link.image));
        has_usual |= !moves;
    }
}

const char *run_paths_vendor_link(Arena *arena, const char *folder)
{
    return text_format(arena, LAYOUT_PRIVATE "/vendor/%016" PRIx64,
                       text_hash(folder, strlen(folder)));
}

// `written` starts from the build folder, where the link runs.
static void add_outside_folder(RunPathFinder *finder, const char *written)
{
    Arena *arena = finder->arena;
    Spec *spec = finder->spec;
    const Image *image = finder->image;
    const char *folder = model_build_path(arena, spec->model, written);
    const char *built = path_below(spec->model->build_dir, folder);
    const char *vendor = path_below(spec->model->source_dir, folder);
    if (built) {
        add_relative(finder, path_folder(arena, image->file), built);
    } else if (vendor && spec_target(spec, image->target)->install_folder) {
        if (!vec_any(spec->vendor_links, link, text_equal(link.target, folder)))
            vec_push(arena, &spec->vendor_links,
                     (VendorLink){run_paths_vendor_link(arena, vendor), folder});
        add_relative(finder, path_folder(arena, image->file), run_paths_vendor_link(arena, vendor));
        add_relative(finder, installed_folder(finder, image), spec->folders.lib);
    } else {
        add(finder, "link.rpath", folder);
    }
}

// What an image links from a folder, it must also find there when it runs.
static void add_outside_folders(RunPathFinder *finder, Usages usages, Strings outside)
{
    Arena *arena = finder->arena;
    Strings flags = {0};
    EACH (usage, usages)
        vec_append(arena, &flags, usage->link_flags);
    vec_append(arena, &flags, outside);
    const LinkLine *line = spec_parse_link_flags(arena, finder->spec, flags);
    EACH (folder, line->search_folders)
        if (*folder != '=' && !text_ends(folder, "/stubs"))
            add_outside_folder(finder, folder);
    EACH (argument, line->arguments)
        if (argument.kind == ARGUMENT_FILE && text_equal(argument.words.items[0], argument.value) &&
            (platform_file_kind(argument.value) == FILE_SHARED ||
             !platform_file_kind(argument.value)))
            add_outside_folder(finder, path_folder(arena, argument.value));
}

RunPaths run_paths_plan(Arena *arena, Spec *spec, const Image *image, Usages usages,
                        Strings outside)
{
    RunPaths paths = {0};
    RunPathFinder finder = {.arena = arena, .spec = spec, .image = image, .words = &paths.own};
    add_project_folders(&finder);
    finder.words = &paths.outside;
    add_outside_folders(&finder, usages, outside);
    return paths;
}
