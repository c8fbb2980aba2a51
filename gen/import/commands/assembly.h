// What images.c and objects.c share while they turn a project's actions into a Build.
#pragma once

#include "import/commands/project.h"
#include "model/link_line.h"

typedef struct {
    const Action *action;
    Strings members; // for an archive, from all the commands that add to it
    LinkLine line;
    Kind kind;
    BuildImage *added;
    bool is_spare; // an archive that only repeats another image's sources
} LinkedFile;

typedef struct {
    CommandProject *project;
    Build *build;
    VEC(LinkedFile *) products;
    Map by_output; // -> LinkedFile
    Map makers;    // an object -> the last Action that makes it
    Map compiles;  // a command -> Compile
    Map names;     // a set: those that are taken
    Map sources;   // a set: those that some image has
    bool knows_platform;
    Strings foreign;  // outputs for another platform
    Strings untraced; // objects that no command makes
} Assembly;

// objects.c: these add a unit to the build for each object that has none yet.

// Each object once, although several commands may have added it.
Strings objects_of_archive(Assembly *assembly, const LinkedFile *archive);

// The objects that a file on the link line stands for; none if it is a library. An archive that a
// library takes whole is only a list of that library's objects: libtool's convenience libraries,
// and Meson's `link_whole`.
Strings objects_of_input(Assembly *assembly, const LinkedFile *product, LinkArgument input);
