// An image for each target that has a file, with its link command and the links that this leaves
// out.
#include "base/file.h"
#include "base/path.h"
#include "base/response_file.h"
#include "import/cmake/lists.h"
#include "import/cmake/origins.h"
#include "import/cmake/project.h"
#include "model/link_line.h"

typedef struct {
    Project *project;
    Map visited, scripts;
} TargetWalk;

// Where generate_export_header writes by default.
static const char *export_header(Arena *arena, const CmakeTarget *target)
{
    return path_join(arena, target->build_dir,
                     text_concat(arena, text_lower(arena, target->name), "_export.h"));
}

// The file that cleave_split leaves outlasts the call, but is then no input of the build.
static bool is_split(Arena *arena, const Generated *generated, const CmakeTarget *target)
{
    const char *mark = text_format(arena, CMAKE_PACKAGE_STATE "/%s.split", target->name);
    return file_exists(path_join(arena, generated->tree->folder, mark)) &&
           (!generated->inputs.count || vec_any(generated->inputs, input, text_ends(input, mark)));
}

// Without its objects, which for MinGW are first put in an archive.
static ToolCall read_link(const Project *project, const CmakeTarget *target)
{
    Arena *arena = project->build->arena, scratch = {0};
    const char *folder = project_work_folder(project, target);
    ToolCall call = tree_find_call(arena, &project->tree, target->script);
    Map objects = {0};
    EACH (object, target->objects)
        map_add(&scratch, &objects, object);
    map_add(&scratch, &objects, path_join(&scratch, target->folder, "objects.a"));
    map_add(&scratch, &objects, path_join(&scratch, target->folder, "cmake_device_link.o"));
    call.arguments = response_files_expand(arena, folder, call.arguments);
    vec_filter(&call.arguments, word, !map_get(&objects, path_join(&scratch, folder, word)));
    arena_free(&scratch);
    return call;
}

// Its own file, and then the others that a link may name it by.
static Strings list_files(const Project *project, const CmakeTarget *target)
{
    Arena *arena = project->build->arena;
    const char *folder = project_work_folder(project, target);
    Strings files = {0};
    vec_push(arena, &files, target->file);
    if (target->kind == KIND_STATIC || !model_rules(project->build->model)->has_import_libraries)
        return files;
    ToolCall call = read_link(project, target);
    vec_append(arena, &call.tool, call.arguments);
    LinkLine line = link_line_parse(arena, call.tool, folder);
    EACH (argument, line.arguments)
        if (argument.kind == ARGUMENT_DESCRIPTION && argument.value)
            vec_push(arena, &files, path_join(arena, folder, argument.value));
    return files;
}

// Prerequisites first. Static libraries that need each other come in any order.
static void add_image(TargetWalk *walk, const CmakeTarget *target)
{
    Project *project = walk->project;
    Arena *arena = project->build->arena;
    if (!target || !target->file || !map_add(arena, &walk->visited, target->folder))
        return;
    EACH (path, target->prerequisites)
        add_image(walk, map_get(&project->generated.targets_by_path, path));
    Place place = lists_find_target(arena, &project->tree, target, &walk->scripts);
    BuildImage *added = build_add_image(project->build, target->name, target->kind, place,
                                        list_files(project, target));
    added->image->link_folder = project_work_folder(project, target);
    added->export_header = export_header(arena, target);
    map_put(arena, &project->images, target->folder, added);
    EACH (object, target->objects)
        if (!map_get(&project->skipped, object) &&
            !text_starts(path_base(object), "cmake_device_link."))
            build_take_object(project->build, added, object);
    if (is_split(arena, &project->generated, target))
        image_mark_split_at_link(added->image);
}

// An archive has no link command: it takes the libraries that are built before it. And on ELF, a
// module that links an executable has nothing in its command to show for it.
static void add_implied_links(Project *project, const CmakeTarget *target, Image *image)
{
    Map linked = {0};
    EACH (path, target->prerequisites) {
        const CmakeTarget *earlier = map_get(&project->generated.targets_by_path, path);
        const BuildImage *other = earlier ? map_get(&project->images, earlier->folder) : NULL;
        if (!other || !map_add(project->build->arena, &linked, earlier->folder))
            continue;
        bool is_host =
            earlier->kind == KIND_EXECUTABLE && strstr(earlier->script, "--export-dynamic");
        if ((target->kind == KIND_STATIC && target_is_library(other->image->target)) ||
            (target->kind == KIND_MODULE && is_host))
            build_add_link(project->build, image, (Link){.image = other->image, .keep = is_host});
    }
}

bool project_add_targets(Project *project)
{
    TargetWalk walk = {.project = project};
    EACH (target, project->generated.targets)
        add_image(&walk, target);
    EACH (target, project->generated.targets) {
        BuildImage *added = map_get(&project->images, target->folder);
        if (!added)
            continue;
        add_implied_links(project, target, added->image);
        if (target->kind == KIND_STATIC)
            continue;
        ToolCall call = read_link(project, target);
        if (!call.tool.count)
            return diag_error(project->build->diags, IN_FILE(target->folder), "no command links %s",
                              target->name);
        build_link(project->build, added, call.tool, call.arguments);
    }
    return true;
}
