// A CMake project, as it is handed to the shared import layer.
#pragma once

#include "import/build.h"
#include "import/cmake/generated.h"

typedef struct {
    Build *build;
    BuildTree tree;
    Generated generated;
    Map images;  // a target's folder -> BuildImage; none for an object library
    Map skipped; // the set of the objects that hold none of the project's code
} Project;

// Where the target's commands run.
static inline const char *project_work_folder(const Project *project, const CmakeTarget *target)
{
    return project->tree.uses_ninja ? project->tree.home : target->build_dir;
}

// Adds each target's objects, and how they are compiled.
bool project_add_units(Project *project);

// Adds an image for each target that has a file, with its objects and links.
bool project_add_targets(Project *project);
