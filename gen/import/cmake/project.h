// A CMake project, as it is handed to the shared import layer.
#pragma once

#include "import/build.h"
#include "import/cmake/codemodel.h"

typedef struct {
    Build *build;
    BuildTree tree;
    Codemodel codemodel;
    BuildImage **images; // by CmakeTarget.index; NULL for an object library
    Map compilers;       // CMake's name for a language -> Compiler
} Project;

// Where the target's commands run.
static inline const char *project_work_folder(const Project *project, const CmakeTarget *target)
{
    return project->tree.uses_ninja ? project->codemodel.build_dir : target->build_dir;
}

// The compiler for a language, with any flags that choose its target. NULL if there is none.
const Compiler *project_compiler(Project *project, const char *language);

// Finds each target's objects, and how they are compiled.
bool project_add_units(Project *project);

bool project_add_links(Project *project);
