// The files of an installed tree: gathered first, so that a mistake is found before any is written.
#pragma once

#include "base/map.h"
#include "model/model.h"

#define CONTENTS_PACKAGES "cmake" // in the folder for libraries

typedef struct {
    const char *path;    // below the prefix
    const Target *owner; // NULL for a file about the whole project
    Place place;         // of the `install` that names it, if one does
    bool is_built;       // by this project
    bool is_program;     // it may be run, even if its origin may not
    // One of these three:
    const char *origin; // the file to copy: absolute
    const char *link;   // where a symbolic link points
    const char *text;
} Entry;

typedef struct {
    Arena *arena;
    Diags *diags;
    const char *prefix;     // where the files will be used, even if they are staged
    const char *libdir;     // below the prefix
    Strings system_folders; // globs for those that the loader searches unasked
    VEC(Entry *) entries;
    Map by_path;
    const char *package; // the project's name, as its folders and its CMake package spell it
    bool failed;
} Contents;

// Two entries may share a path only if they would put the same bytes there.
void contents_add(Contents *contents, Entry entry);

// Makes `root` hold the contents, and gives the paths that had to change. Nothing is replaced until
// all is written, and a program that has an old library loaded keeps it.
bool contents_write(const Contents *contents, const Model *model, const char *root,
                    Strings *changed);
