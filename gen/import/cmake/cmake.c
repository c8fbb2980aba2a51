#include "import/cmake/cmake.h"

#include "base/file.h"
#include "base/path.h"
#include "import/cmake/origins.h"
#include "import/cmake/project.h"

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

static bool start_build(Project *project)
{
    Build *build = project->build;
    Arena *arena = build->arena;
    const Codemodel *codemodel = &project->codemodel;
    build->source_dir = find_source_dir(arena, codemodel);
    build->build_dir = codemodel->build_dir;
    build->installed = codemodel->installed;
    if (project->tree.uses_ninja)
        build->ninja = tree_variable(&project->tree, "CMAKE_MAKE_PROGRAM");
    build->ninja_manifest = *codemodel->configuration
                                ? text_format(arena, "build-%s.ninja", codemodel->configuration)
                                : "build.ninja";
    if (!build_start(build))
        return false;
    Model *model = build->model;
    if (!text_equal(model->build_dir, project->tree.folder))
        return diag_error(build->diags, IN_FILE(project->tree.codemodel),
                          "this reply describes another build, %s", codemodel->build_dir);

    const char *version = tree_variable(&project->tree, "CMAKE_PROJECT_VERSION");
    model->name = codemodel->name;
    // So a plan does not depend on what the build folder is called.
    if (!path_below(model->build_dir, model->source_dir))
        model->generated_dir = model->build_dir;
    model->configuration = *codemodel->configuration ? codemodel->configuration : NULL;
    model->version = *version ? version : NULL;
    model->platform = tree_platform(arena, &project->tree);
    model->platform.compiler = "gcc";
    return true;
}

// Where generate_export_header writes by default.
static const char *export_header(Arena *arena, const CmakeTarget *target)
{
    return path_join(arena, target->build_dir,
                     text_concat(arena, text_lower(arena, target->name), "_export.h"));
}

// The file that cleave_split leaves outlasts the call, but is then no input of the build.
static bool is_split(Arena *arena, const BuildTree *tree, const CmakeTarget *target)
{
    const char *mark = text_format(arena, CMAKE_PACKAGE_STATE "/%s.split", target->name);
    return file_exists(path_join(arena, tree->folder, mark)) &&
           (!tree->inputs.count || vec_any(tree->inputs, input, text_ends(input, mark)));
}

// Dependencies first. Static libraries that need each other come in any order.
static void add_image(Project *project, const CmakeTarget *target, bool *visited)
{
    if (visited[target->index])
        return;
    visited[target->index] = true;
    EACH (dependency, target->dependencies)
        add_image(project, dependency, visited);
    if (target->is_object_library)
        return;
    BuildImage *added = build_add_image(project->build, target->name, target->kind, target->place,
                                        target->artifacts);
    added->image->link_folder = project_work_folder(project, target);
    added->export_header = export_header(project->build->arena, target);
    project->images[target->index] = added;
    if (is_split(project->build->arena, &project->tree, target)) {
        added->image->target->boundary = BOUNDARY_AUTOMATIC;
        added->image->target->is_split_at_link = true;
        added->image->moves_gpu_code = true;
    }
}

bool cmake_read(Build *build)
{
    Arena *arena = build->arena;
    Diags *diags = build->diags;
    Project project = {.build = build};
    Strings command = STRINGS("cmake", "--build", build->name);
    vec_append(arena, &build->command, command);
    if (!tree_open(arena, build->name, &project.tree, diags) ||
        !reply_obtain(arena, &project.tree, diags) ||
        !codemodel_read(arena, &project.tree, &project.codemodel, diags) || !start_build(&project))
        return false;
    CmakeTargets targets = project.codemodel.targets;
    project.images = NEW_ARRAY(arena, BuildImage *, targets.count);
    bool *visited = NEW_ARRAY(arena, bool, targets.count);
    EACH (target, targets)
        add_image(&project, target, visited);
    return project_add_units(&project) && project_add_links(&project);
}

const char *cmake_word_repair(Arena *arena, Repair repair)
{
    const Image *image = repair.image;
    if (repair.kind == REPAIR_ADD_DEPENDENCY || repair.kind == REPAIR_PASS_ON)
        return text_format(arena, "add target_link_libraries(%s %s %s)", image->name,
                           repair.kind == REPAIR_PASS_ON ? "PUBLIC" : "PRIVATE",
                           repair.provider->name);
    if (repair.kind == REPAIR_ADD_DEFINITION)
        return "add its source with target_sources, or its library with target_link_libraries";
    if (repair.kind == REPAIR_EXPORT_TO_MODULES)
        return text_format(arena, "set ENABLE_EXPORTS on %s, and leave the name visible",
                           image->name);
    if (repair.kind == REPAIR_SUPPRESSION)
        return "delete it, or correct its `symbol`";
    if (repair.kind == REPAIR_KEEP && image->kind == KIND_STATIC)
        return text_format(arena, "link it as $<LINK_LIBRARY:WHOLE_ARCHIVE,%s>", image->name);
    return NULL;
}
