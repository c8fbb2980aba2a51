// Where things are in a build folder. What is under .cleave/ is private to cleave.
#pragma once

#include "model/model.h"
#include "obj/object.h"

#define LAYOUT_MANIFEST "cleave.lua"
#define LAYOUT_NINJA "build.ninja"
#define LAYOUT_COMPILE_COMMANDS "compile_commands.json"
#define LAYOUT_HEADERS "include"
#define LAYOUT_GENERATED "gen" // a second output of one name goes in gen.2, and so on
#define LAYOUT_LIBRARIES "lib"
#define LAYOUT_OBJECTS "obj"

#define LAYOUT_PRIVATE ".cleave"
#define LAYOUT_LOCK LAYOUT_PRIVATE "/lock"
#define LAYOUT_SETTINGS LAYOUT_PRIVATE "/settings"
#define LAYOUT_MODEL LAYOUT_PRIVATE "/model"
#define LAYOUT_PROBE_LOG LAYOUT_PRIVATE "/probes.log"
#define LAYOUT_STAMP LAYOUT_PRIVATE "/stamp"
#define LAYOUT_CACHE LAYOUT_PRIVATE "/cache"
#define LAYOUT_PLANS LAYOUT_PRIVATE "/plans" // copies of the included files that declare parts
#define LAYOUT_VIEWS LAYOUT_PRIVATE "/views" // see manifest/views.c
#define LAYOUT_COMMON_VIEW LAYOUT_VIEWS "/.all"
#define LAYOUT_HEADER_NAMES LAYOUT_PRIVATE "/headers" // see cli/staleness.c
#define LAYOUT_SURVEYED LAYOUT_PRIVATE "/surveyed"    // likewise
#define LAYOUT_RECORD_ENDING "record"                 // see cli/side_files.h
#define LAYOUT_LOAD_ENDING ".load"                    // see cli/commands/step_interface.c
#define LAYOUT_PLACING_ENDING "placing"               // see cli/commands/step_check.c
#define LAYOUT_WRAPPERS LAYOUT_PRIVATE "/run"         // see manifest/tool.h
#define LAYOUT_GOAL LAYOUT_PRIVATE "/goal"

// Whether a folder at the top of the build folder is gen/ or one of its kind.
bool layout_is_generated(const char *name);

// A private file about the image or library `name`: layout_private(arena, "gpu", "symbols").
const char *layout_private(Arena *arena, const char *name, const char *ending);

// Where the object for a source path goes, in its target's folder. Different paths never share a
// place.
const char *layout_object_folder(Arena *arena, const Target *target);
const char *layout_object(Arena *arena, const char *folder, const char *path, const char *ending);

// The file name for an archive's member, once unpacked.
const char *layout_member(Arena *arena, size_t position, const char *name);

// How a command that runs in the build folder names a source path. The form is relative when the
// build folder is inside the project, which lets compiler caches serve several checkouts.
typedef struct {
    const char *to_sources; // the way there, ending in a slash
    const char *build_dir;  // as a source path
} BuildPaths;

BuildPaths layout_build_paths(Arena *arena, const Model *model);
const char *layout_from_build(Arena *arena, BuildPaths paths, const char *path);
