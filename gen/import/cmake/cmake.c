#include "import/cmake/cmake.h"

#include "base/path.h"
#include "import/cmake/lists.h"
#include "import/cmake/project.h"

static bool holds_most_sources(const Generated *generated, const char *folder)
{
    size_t inside = 0, outside = 0;
    EACH (target, generated->targets) {
        EACH (compile, target->compiles) {
            bool is_made = path_below(generated->tree->home, compile.source) != NULL;
            if (!is_made && path_below(folder, compile.source))
                inside++;
            else if (!is_made)
                outside++;
        }
    }
    return inside >= outside;
}

// Some projects keep their CMakeLists.txt in a subfolder, such as build/cmake.
static const char *find_source_dir(Arena *arena, const Generated *generated)
{
    enum { DEEPEST = 3 };
    const char *folder = generated->tree->source_dir;
    if (text_equal(folder, generated->tree->home))
        return folder;
    for (int depth = 0; depth <= DEEPEST && !text_equal(folder, "/"); depth++) {
        if (holds_most_sources(generated, folder))
            return folder;
        folder = path_folder(arena, folder);
    }
    return generated->tree->source_dir;
}

static bool start_build(Project *project)
{
    Build *build = project->build;
    const BuildTree *tree = &project->tree;
    build->build_dir = tree->home;
    if (tree->uses_ninja)
        build->ninja = tree_variable(tree, "CMAKE_MAKE_PROGRAM");
    build->ninja_manifest = project->generated.manifest;
    if (!build_start(build))
        return false;
    Model *model = build->model;
    const char *version = tree_variable(tree, "CMAKE_PROJECT_VERSION");
    model->name = tree_variable(tree, "CMAKE_PROJECT_NAME");
    // So a plan does not depend on what the build folder is called.
    if (!path_below(model->build_dir, model->source_dir))
        model->generated_dir = model->build_dir;
    model->version = *version ? version : NULL;
    model->platform = tree->platform;
    model->platform.compiler = "gcc";
    return true;
}

static bool survey(Project *project, const char *folder)
{
    Build *build = project->build;
    if (!tree_open(build->arena, folder, &project->tree, build->diags) ||
        !generated_read(build->arena, &project->tree, &project->generated, build->diags))
        return false;
    build->source_dir = find_source_dir(build->arena, &project->generated);
    build->installed = lists_installed(build->arena, &project->tree);
    return true;
}

bool cmake_survey(Build *build)
{
    return survey(&(Project){.build = build}, build->build_dir);
}

bool cmake_read(Build *build)
{
    Arena *arena = build->arena;
    Project project = {.build = build};
    Strings command = STRINGS("cmake", "--build", build->name);
    vec_append(arena, &build->command, command);
    return survey(&project, build->name) && start_build(&project) && project_add_units(&project) &&
           project_add_targets(&project);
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
