// What a project builds, whichever front end described it. Everything after generation works from
// this: checks, repairs, plans and reports.
//
// A path to something that the user wrote is relative to `source_dir` if it lies below it, and
// absolute if not. A path to a build product is relative to `build_dir`, or absolute.
#pragma once

#include "base/diag.h"
#include "base/map.h"
#include "model/platform.h"

typedef struct Target Target;
typedef struct Part Part;
typedef struct Image Image;
typedef VEC(Target *) Targets;
typedef VEC(Part *) Parts;
typedef VEC(Image *) Images;

typedef enum {
    LANGUAGE_C,
    LANGUAGE_CXX,
    LANGUAGE_CUDA,
    LANGUAGE_HIP,
    LANGUAGE_ASM,
    LANGUAGE_COUNT,
} Language;

typedef enum { KIND_SHARED, KIND_STATIC, KIND_INTERFACE, KIND_MODULE, KIND_EXECUTABLE } Kind;

typedef enum { VISIBILITY_HIDDEN, VISIBILITY_DEFAULT, VISIBILITY_COMPUTED } Visibility;

// Who draws the lines between a library's parts: its sources, with export macros, or the splitter.
typedef enum { BOUNDARY_MARKED, BOUNDARY_AUTOMATIC } BoundaryKind;

static inline const char *boundary_name(BoundaryKind boundary)
{
    return boundary == BOUNDARY_MARKED ? "marked" : "automatic";
}

// One way to run a compiler, shared by many sources.
typedef struct {
    size_t index; // in Model.compiles
    Language language;
    Strings compiler;   // without any launcher
    Strings flags;      // all but the input, the output and the dependency file
    const char *folder; // where it runs: absolute
} Compile;

// The compiler, its flags and then `more`.
Strings compile_command(Arena *arena, const Compile *compile, Strings more);

// What only the source of an imported build has.
typedef struct {
    const char *link_name; // what `cleave split` would call its object
    Strings members;       // for a unity file, the sources that it includes
    const char *listed_as; // how the build's files name its object, if another target compiles it
} ImportedSource;

typedef struct {
    const char *path;       // as a user names it; for a prebuilt member, `libx.a(y.o)`
    const char *object;     // a build product
    const Compile *compile; // NULL if it is prebuilt
    Part *part;
    size_t position; // among its target's sources, in the order of a merged link
    bool generated;
    bool is_plain; // in `gen`: both paths are plain, and `path` is outside the build folder
    const ImportedSource *imported; // may be NULL: a manifest can have a million sources
} Source;

static inline ImportedSource source_imported(const Source *source)
{
    return source->imported ? *source->imported : (ImportedSource){0};
}

typedef VEC(Source) Sources;

// An export macro. All NULL where there is none.
typedef struct {
    const char *macro;  // NAME_API
    const char *define; // set while its own sources compile
    const char *header; // as an #include spells it; NULL if the project brings its own
} Api;

// How the macros of a library or a part start: "NET" for `net`.
const char *api_macro_stem(Arena *arena, const char *name);

// How the symbol starts that a kept library defines, so that a linker can be made to need it.
#define ANCHOR_PREFIX "cleave_anchor_"

// Limits on one image; 0 for none.
typedef struct {
    uint64_t size, exports;
} Budget;

// Sources that stay together, split or merged. A target that declares no parts has one, with the
// target's name and macro.
struct Part {
    size_t index; // in Model.parts
    const char *name;
    Place place;
    Target *target;
    Image *image; // NULL if the part is empty
    // Under an automatic boundary the parts share one image, whose link divides it among these
    // files: build products. NULL if it does not.
    const char *file;
    Budget budget;           // of that file
    const char *loaded_file; // a marked part's file, named by its soname; else NULL
    bool is_lazy; // as it is built, it has a file of its own, which loads at the first call
    Api api;
};

// A project image on another's link line. An archive may be there more than once.
typedef struct {
    Image *image;
    bool declared;      // named in the user's own `deps`, not inherited through them
    bool by_umbrella;   // the line has the umbrella in its place, which loads its siblings too
    bool keep;          // on this line alone, treated as if the image had `keep`
    bool is_reexported; // Mach-O: whoever links the image links this one too
    bool is_private;    // known to be kept from those who link the image; only if it has headers
    unsigned group;     // counted from 1, for those between --start-group and --end-group; else 0
} Link;

// A linked file, or a static library's archive.
struct Image {
    size_t index; // in Model.images
    const char *name;
    Kind kind;
    Target *target;
    Parts parts;
    Sources sources;
    VEC(Link) links;         // each before its own dependencies; a static library's are included
    Strings link_command;    // the driver, flags and outside libraries; none of the project's files
    const char *link_folder; // where that runs: absolute
    const char *file;        // a build product
    const char *trampolines; // of a lazy marked part: the file that is linked and loaded for it
    const char *summary;     // a build product: the symbols of `sources`; NULL to read the objects
    bool keep;               // dependents load it, or take the whole archive, whatever they use
    bool kept_if_registering; // dependents load it if it, or what it loads, has initialisers
    bool links_initializers;  // its link line adds initialisers to those of its sources
    bool private_symbols;     // an archive whose symbols no image that links it exports
    bool moves_gpu_code;      // cleave does its link, and can put GPU code out of the way
    bool infers_links;        // it has no link line: it would link whichever images it needs
    Budget budget;

    // Only an imported build has these.
    bool allows_undefined; // its link leaves symbols for the loader to find
    bool exports_all;      // a DLL whose linker exports every definition, marked or not
    Map member_parts;      // if it is divided: the label of an archive's member -> its Part
    Strings unbuilt;       // sources left out of `sources`, because they have no object yet
    Strings stale;         // sources whose objects are out of date, and are read as they are
};

struct Target {
    size_t index; // in Model.targets
    const char *name;
    Kind kind;
    Place place;
    const char *folder; // of the manifest that declared it; part patterns are relative to it
    Api api;
    Visibility visibility;
    BoundaryKind boundary;
    bool
        is_split_at_link; // another tool links it through `cleave split`, which keeps to the limits
    Parts parts;
    Images images;        // one per part when split; none for an interface library
    const char *umbrella; // a build product; NULL unless split into marked parts
    const char *alias;    // the name of another link to a shared library; may be NULL
    Strings headers;      // the public ones
    const Compile *header_compiles[LANGUAGE_COUNT]; // how a dependent compiles them; may be NULL
    bool guesses_header_compiles;                   // they may have defines that dependents lack
    bool lacks_headers; // it has an export macro, but no public header could be guessed
    Strings api_reasons, header_reasons; // in an imported build: why those were chosen
    Strings exports, allow_undefined;    // name patterns, mangled or demangled
    const char *version_script;
    bool rdc; // CUDA device code is linked, image by image
};

typedef struct {
    const char *code;
    const char *symbol; // a name pattern; NULL for any
    const char *reason;
    Place place;
} Suppression;

typedef struct {
    const char *name;
    Strings command, environment; // these and the folder may hold {tmp}
    Strings tools, files;         // the names in their {tool:NAME} and {file:NAME}
    const char *folder;           // where it runs
    uint64_t milliseconds;        // how long it may take
} Test;

typedef struct {
    const char *name, *version;
    const char *source_dir, *build_dir; // absolute, with links resolved
    const char *generated_dir; // absolute: where patterns see generated sources from; may be NULL
    const char *cache_dir;     // absolute: for what only saves time; NULL if nothing may be written
    bool plans_name_objects;   // its plans are for a `cleave split` that knows nothing of sources
    Platform platform;
    Targets targets;
    Parts parts;
    Images images; // dependencies first
    VEC(Compile *) compiles;
    VEC(Suppression) suppressions;
    Strings skipped; // in an imported build: a sentence for each thing that the model leaves out
    VEC(Test) tests;
    Strings
        other_inputs; // what it reads besides its targets' files: manifests, templates and so on
} Model;

static inline const PlatformRules *model_rules(const Model *model)
{
    return platform_rules(&model->platform);
}

// Whether it is something to link against, unlike a module or an executable.
static inline bool target_is_library(const Target *target)
{
    return target->kind != KIND_MODULE && target->kind != KIND_EXECUTABLE;
}

// Whether what the target takes from outside archives is private, unless its `exports` name it.
static inline bool model_hides_outside_archives(const Model *model, const Target *target)
{
    return model_rules(model)->has_version_scripts && target->visibility == VISIBILITY_HIDDEN &&
           target->kind != KIND_EXECUTABLE && !target->version_script;
}

// Whether its link divides it among several files, at an automatic boundary.
static inline bool image_is_divided(const Image *image)
{
    return image->parts.count > 1 && image->parts.items[0]->file;
}

static inline void image_mark_split_at_link(Image *image)
{
    image->target->boundary = BOUNDARY_AUTOMATIC;
    image->target->is_split_at_link = image->moves_gpu_code = true;
}

static inline bool image_has_trampolines_in(const Image *image, const char *file)
{
    return image->trampolines && text_equal(image->trampolines, file);
}

static inline bool image_is_lazy(const Image *image)
{
    return image->parts.count == 1 && image->parts.items[0]->is_lazy;
}

// These number the new thing and add it to the model and to its owner.
Target *model_add_target(Arena *arena, Model *model, const char *name, Kind kind);
Part *model_add_part(Arena *arena, Model *model, Target *target, const char *name);
Image *model_add_image(Arena *arena, Model *model, Target *target, const char *name);
Compile *model_add_compile(Arena *arena, Model *model, Language language);

// NULL if there is none of that name.
Target *model_find_target(const Model *model, const char *name);
Image *model_find_image(const Model *model, const char *name);

// `roots` and all that they link, at any depth, in the model's order.
Images model_closure(Arena *arena, const Model *model, Images roots);

// The real paths of all the user's files that the model knows the project to read, as a set.
Map model_input_files(Arena *arena, const Model *model);

// A sentence that names the image's missing and stale objects, or NULL if it has none.
const char *image_describe_gaps(Arena *arena, const Image *image);

// Whether an absolute path lies in the source or the build folder.
bool model_contains(const Model *model, const char *path);

// The absolute forms of the two kinds of path.
const char *model_source_path(Arena *arena, const Model *model, const char *path);
const char *model_build_path(Arena *arena, const Model *model, const char *path);
