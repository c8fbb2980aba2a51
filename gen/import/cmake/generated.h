// What CMake's generated build files say of one configuration. Paths are absolute, and spelt as
// CMake spells them.
//
// The File API would say the same, but only after configuring again. That repeats test compiles,
// which can cost more than the whole check, and it writes to the user's build folder.
#pragma once

#include "import/cmake/tree.h"

typedef struct {
    const char *source, *object;
    const char *language; // CMake's name for it
    const char *script;   // for a shell
} CmakeCompile;

typedef struct {
    const char *name;
    const char *folder;    // BUILD_DIR/CMakeFiles/NAME.dir
    const char *build_dir; // of the CMakeLists.txt that declares it
    VEC(CmakeCompile) compiles;

    const char *file; // NULL for an object library, which has none of the rest
    Kind kind;
    Strings objects;       // in the order of its link
    const char *script;    // that links it, and may name the objects
    Strings prerequisites; // whatever is built before it: keys of Generated.targets_by_path
} CmakeTarget;

typedef struct {
    Arena *arena;
    const BuildTree *tree;
    const char *configuration; // NULL unless the generator has several
    const char *manifest;      // the file that Ninja starts from
    VEC(CmakeTarget *) targets;
    Map targets_by_path; // by a target's folder, and by any file that it makes
    Map made;            // the set of the files that custom commands write
    Strings inputs;      // the files that CMake read; empty if the build does not say
    int64_t written;     // when
} Generated;

// Of several configurations, reads the one built last. If a file that CMake read has changed, it
// first has CMake generate the build again, as building would.
bool generated_read(Arena *arena, const BuildTree *tree, Generated *generated, Diags *diags);

// For the two readers: the target with that folder, added if it is new. NULL for another folder.
CmakeTarget *generated_target(Generated *generated, const char *folder);

bool generated_read_ninja(Generated *generated, Diags *diags);
bool generated_read_makefiles(Generated *generated, Diags *diags);
