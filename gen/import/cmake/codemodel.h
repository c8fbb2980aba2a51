// What the File API says of one configuration, validated. Paths are absolute, and spelt as CMake
// spells them.
#pragma once

#include "import/cmake/tree.h"

typedef struct CmakeTarget CmakeTarget;
typedef VEC(CmakeTarget *) CmakeTargets;

// Sources that compile alike.
typedef struct {
    const char *language; // CMake's name for it
    Strings fragments;    // of a shell command
    Strings flags;        // those that CMake lists apart: the sysroot, defines and include path
    Strings precompiled_headers; // a path, <name> or "name"
} CmakeGroup;

typedef struct {
    const char *path;
    const CmakeGroup *group; // NULL if it is only listed: a header, an object, part of a unity file
    bool generated;
} CmakeSource;

struct CmakeTarget {
    size_t index; // in Codemodel.targets
    const char *name;
    Kind kind;              // KIND_STATIC for an object library
    bool is_object_library; // its objects are linked into other targets, and it has no file
    Place place;
    const char *source_dir, *build_dir; // of the folder that declared it
    Strings artifacts;                  // its file first
    VEC(CmakeGroup) groups;
    VEC(CmakeSource) sources;
    const char *link_language; // NULL unless it is linked
    Strings link_flags;        // as in CmakeGroup
    Strings link_fragments;
    Strings dependency_ids;
    CmakeTargets dependencies; // whatever is built before it, not only what it links
};

typedef struct {
    const char *name;
    const char *source_dir, *build_dir;
    const char *configuration; // the folder under each target's that holds its objects; may be ""
    CmakeTargets targets;      // those that compile or link
    Strings installed;         // files and folders
} Codemodel;

// Of several configurations, reads the one built last.
bool codemodel_read(Arena *arena, const BuildTree *tree, Codemodel *codemodel, Diags *diags);

// The folder of a target's objects.
const char *codemodel_object_folder(Arena *arena, const Codemodel *codemodel,
                                    const CmakeTarget *target);

// The words of a command's fragments.
Strings codemodel_words(Arena *arena, Strings fragments);
