// An existing build, whatever made it, on its way to a Model. A reader fills in the first fields of
// a Build, adds the images, compiles and units that it finds, and hands over each link command.
// Then build_finish makes the Model. Paths are absolute and normal, and spelt as the build spells
// them.
#pragma once

#include "base/map.h"
#include "model/overrides.h"

// A file that some compilation read.
typedef struct {
    const char *path;
    int64_t modified;
    bool is_gone;
    const Image *listed_for; // the last image whose `included` has considered it
} BuildInput;

typedef VEC(BuildInput *) BuildInputs;

typedef enum { STEP_FRESH, STEP_STALE, STEP_UNBUILT } StepState;

// An object, and what it was made from. Several images may link the same one.
typedef struct {
    Source source;           // all but its part; its path and object are absolute
    ImportedSource imported; // all but its `link_name`
    const char *folder;      // where its compiler ran; NULL if it is prebuilt
    const char *written; // where the build put the object, which cleave may make again elsewhere
    const char *precompiled; // what its precompiled header was compiled to, or NULL
    const char *depfile;     // lists what it read; NULL if that is the object's name and `.d`
    int64_t flags_written;   // the time of the file that holds its flags, or 0
    bool was_not_kept;       // if it is missing, that is not for want of compiling it
    StepState state;
    BuildInputs inputs;
} CompileStep;

typedef VEC(CompileStep *) CompileSteps;

typedef struct {
    Image *image;
    CompileSteps units;
    const char *export_header; // where the build may generate one; or NULL
    Map link_names;            // an object -> its `link_name`, where that is not its own path

    // Found by build_finish.
    Strings include_dirs;     // of all its units
    Strings defines;          // the same: NAME, or NAME=VALUE
    const char *macro_header; // defines its export macro; or NULL
    VEC(const TargetOverride *) overrides;
    BuildInputs included; // the project's own files that its units read, each once
    Map includes;         // the same, as a set of paths
} BuildImage;

typedef VEC(BuildImage *) BuildImages;

typedef struct {
    Arena *arena;
    Diags *diags;
    Model *model;
    const char *name; // as the user gave it
    Strings command;  // what compiles it
    const char *source_dir, *build_dir;
    Strings installed;          // the files and folders that the project installs
    const char *ninja;          // the program; NULL if Ninja does not run this build
    const char *ninja_manifest; // relative to the build folder

    BuildImages images; // by Image.index
    CompileSteps units;
    Map images_by_file, units_by_object;
    Map drivers_as_needed; // a driver's command -> bool
} Build;

// Makes the model. Its name, version and platform are left to the reader.
bool build_start(Build *build);

// Adds a target that is one image with one part, after those that it links. `files` are the image's
// own and then any others that a link may name it by, such as an import library.
BuildImage *build_add_image(Build *build, const char *name, Kind kind, Place place, Strings files);

// `flags` may name response files.
const Compile *build_add_compile(Build *build, Language language, Strings compiler, Strings flags,
                                 const char *folder);

void build_add_unit(Build *build, CompileStep unit);

// Links an object into the image. One that is no unit's is prebuilt.
void build_take_object(Build *build, BuildImage *target, const char *path);

// Reads the command that links the image in its `link_folder`, once all images and units are added.
void build_link(Build *build, BuildImage *target, Strings driver, Strings arguments);

// Adds a link that no command shows.
void build_add_link(Build *build, Image *image, Link link);

// For a reader that could not add the images in order: puts each after those that it links, and
// drops those that are not `wanted`, which goes by Image.index.
void build_order_images(Build *build, const bool *wanted);

Model *build_finish(Build *build, const Overrides *overrides);

// The passes of build_finish, in order.
void build_mark_declared(Build *build);
void build_judge_freshness(Build *build);
void build_guess_macros(Build *build);
bool build_guess_headers(Build *build);

// An absolute path in the model's two forms.
const char *build_source_path(const Build *build, const char *path);
const char *build_product_path(const Build *build, const char *path);

// Whether the path lies in the source or the build folder.
bool build_owns(const Build *build, const char *path);

// The path with its links resolved, if only that brings it into one of those folders.
const char *build_resolve(const Build *build, const char *path);

// Whether a library that the image links includes the header too.
bool build_inherits(const Build *build, const BuildImage *target, const char *header);

// For a reason: "set by --api x=X_API", or "set at .cleave.lua:3".
const char *build_cite(Build *build, const char *verb, const TargetOverride *override);
