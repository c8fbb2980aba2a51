// What a manifest declares beyond the Model, and what follows from it: all that is needed to write
// the build files. It exists only while generating; the Model alone is stored.
#pragma once

#include "base/glob.h"
#include "base/map.h"
#include "base/tree.h"
#include "manifest/generator.h"
#include "manifest/layout.h"
#include "manifest/settings.h"
#include "manifest/toolchain.h"
#include "model/link_line.h"
#include "model/model.h"

typedef struct {
    const char *name, *version; // `version` is the requirement, ">= 1.2"; NULL for any
    Strings cflags, libs;
} Package;

// A file that `generate` or `configure_file` writes.
typedef struct {
    const char *name; // as the manifest gives it
    const char *path; // a build product
    Place place;
    Generator *generator; // NULL for configure_file, which gives the text
    const char *text;
    size_t size;
    const Target *lister; // the last target to list it, or NULL
} Product;

typedef VEC(Product *) Products;

// A library, or just one of its parts.
typedef struct {
    Target *target;
    Part *part; // NULL for the whole library
} Dependency;

typedef VEC(Dependency) Dependencies;

// Settings for compiling and linking, as one table of a manifest gives them.
typedef struct {
    Strings include_dirs; // source paths
    const char *view;     // a build product: the folder that shows the target's generated headers
    Strings defines, flags, language_flags[LANGUAGE_COUNT];
    Strings link_flags;
    Strings links; // names, flags or absolute paths
    Strings dep_names;
    Dependencies deps; // resolved from the names
    VEC(Package) packages;
} Usage;

typedef VEC(const Usage *) Usages;

// A source as its target lists it.
typedef struct {
    const char *path; // as Source.path
    const char *name; // as patterns see it
    Language language;
    bool generated;
    bool has_plain_path;
    const char *prebuilt; // the object, as a build product; NULL for a source to compile
    Part *part;           // the one that claims it
} Input;

// A prebuilt archive, whose members are linked one by one.
typedef struct {
    const char *path;   // a source path
    const char *folder; // a build product: where the members go
    Strings members;    // build products
} Unpacking;

typedef struct {
    GlobSet match;
    Strings flags;
} FileFlags;

// What outsiders know a library or part by. Each is NULL unless the manifest gives it.
typedef struct {
    const char *pkg_config, *description, *cmake_name, *link_name;
} PublicNames;

typedef struct {
    GlobSet match, except;
    const char *output_name, *soversion; // of a marked part; the latter may be NULL
    const char *link_file;               // a build product, for a shared library's marked part
    PublicNames names;
    bool by_function; // `match` was a Lua function...
    Map chosen;       // ...and these are the names that it took
    bool rest;
    bool has_inputs;
    Usage usage;
    bool keep;             // set on it or on its library
    Generators generators; // what must run before its dependents compile
    Parts needs;           // the parts that it depends on directly
    bool awaits_generator; // one of its own, or of any part that it needs at any depth
    bool has_view;         // likewise
} PartSpec;

typedef enum {
    FACADE_SYMLINK,    // to `link_target`
    FACADE_SCRIPT,     // a linker script that stands for `images`
    FACADE_ANCHORS,    // an object that refers to the anchors of `images`, for the script to list
    FACADE_FILTER,     // an ELF umbrella over `images`; see split/elf/umbrella.h
    FACADE_REEXPORTER, // a Mach-O library that re-exports `images`
    FACADE_FORWARDER,  // a DLL that forwards every export of `images`
    FACADE_ARCHIVE,    // the objects of `images`, as a static library
} FacadeKind;

// A file that keeps a library's names the same to outsiders, whether it is split or merged.
typedef struct {
    FacadeKind kind;
    const char *file; // a build product, as are the next two
    const char *link_target;
    const char *import_library; // made with a forwarder, or NULL
    Images images;
    Strings command; // how an umbrella or forwarder links, less its inputs and output
} Facade;

static inline bool facade_is_linked(const Facade *facade)
{
    return facade->kind == FACADE_FILTER || facade->kind == FACADE_REEXPORTER ||
           facade->kind == FACADE_FORWARDER;
}

typedef struct {
    VEC(Input) inputs;
    bool languages[LANGUAGE_COUNT]; // of the inputs that it compiles
    VEC(Unpacking) unpackings;
    Generators generators;   // of its sources, headers and version script
    Products generated_code; // the generated headers and sources that it lists
    Usage own, shared;       // the private settings, and the `public` ones
    VEC(FileFlags) file_flags;
    bool declares_parts;
    bool split;      // as it is built, each part is an image
    bool is_divided; // or else the link of its one image splits it, at an automatic boundary
    bool switchable; // the manifest sets `split`, so the other way is meant to work too
    bool faulty;     // already reported, so what follows from that is not
    Budget budget;
    const char *standards[LANGUAGE_COUNT];
    Strings architectures[LANGUAGE_COUNT]; // flags that name GPUs
    const char *output_name, *suffix;
    PublicNames names;
    const Usage *project;       // the settings of its project or subproject
    const char *release;        // that project's version; may be NULL
    const char *version;        // in its file names; may be NULL
    const char *internals;      // the name of the library whose objects it links, or NULL
    bool wants_archive;         // its kind is "both"
    const char *archive;        // a build product: that static library; NULL if there is none
    const char *soversion;      // NULL for none
    const char *install_folder; // of its images, under the prefix; NULL if it is not installed
    bool install_by_default;    // each file goes to the folder that it has in the build
    const char *link_file;      // a build product: what -lNAME finds
    const char *umbrella_input; // likewise: what a link names for the umbrella; NULL unless split
    bool keeps;                 // some part of a shared library has `keep`
    bool is_linked;             // by another target
    const char *anchor;         // what a link asks for in order to keep the library; may be NULL
    const char *spare_anchor;   // likewise, for a DLL that registers itself and has no `keep`
    VEC(Facade) facades;
    const Compile *start_compile; // of emit/marked_start.c's code; NULL if it needs none
} TargetSpec;

// What a link must know of the objects that go into it.
typedef struct {
    bool languages[LANGUAGE_COUNT];
    bool prebuilt;
    const Compile *rdc; // of a source whose device code is still to be linked
} ObjectTraits;

// How an image is linked. All paths are build products.
typedef struct {
    ObjectTraits traits;        // its own, without those of the archives that it links
    const char *import_library; // on Windows
    const char *export_list;    // written from the symbols; NULL if the linker needs none
    Strings before, after;      // the command's words on either side of the objects
    Strings generated_inputs; // the outputs of `generate` and `configure_file` that its flags name
    uint64_t outside_state;   // changes with any other file that it reads; see manifest/outside.h
    Strings vendored;         // absolute: the prebuilt libraries inside the project that it links
    Strings supplied;   // the sonames of other libraries, which only the build folder has links for
    Strings anchors;    // the symbols that it defines so that others can be made to load it
    const char *anchor; // the one of them that a link asks for; may be NULL
    Strings spare_anchors;  // those that a DLL defines only if it registers itself
    Strings device_link;    // the command, less its files; empty if there is no device link
    bool may_be_unresolved; // it, or something that it loads, may leave symbols undefined
    bool loads_unresolved;  // the latter
    bool serves_tool;       // `generate` needs it linked before everything has compiled
} ImageSpec;

typedef struct {
    const char *name, *value;
    const char *origin; // "default", "-D" or the variable's name
} OptionValue;

typedef struct {
    const char *path; // a build product
    const char *text;
    size_t size;
    unsigned mode; // that of a script, or 0
} ConfiguredFile;

// A file or symbolic link that `install` names.
typedef struct {
    const char *path;        // a source path; NULL for a link
    const char *link;        // where a link points
    const char *destination; // under the prefix
    Place place;
} DataFile;

// A symbolic link by which a run path reaches a prebuilt library, or its folder.
typedef struct {
    const char *path;   // a build product
    const char *target; // absolute
} VendorLink;

// Under the prefix.
typedef struct {
    const char *lib, *bin, *include;
} InstallFolders;

typedef struct {
    Model *model;
    Settings *settings;
    Toolchain toolchain;
    BuildPaths paths;
    Place place;               // of `project`
    Usage usage;               // the project's
    VEC(TargetSpec *) targets; // these three are indexed like the model's
    VEC(PartSpec *) parts;
    VEC(ImageSpec *) images;
    VEC(uint64_t) compile_states;   // by Compile.index; see manifest/outside.h
    Map named_targets, named_parts; // the parts that were declared as such
    Generators generators;
    Products products;
    Map products_by_path;    // as source paths
    const char *common_view; // a build product: the folder that shows what no target lists
    VEC(ConfiguredFile) configured_files;
    Map detours;                  // for views_detour
    Map file_owners;              // each file in bin/ and lib/, to its Target
    VEC(VendorLink) vendor_links; // see manifest/run_paths.c
    Watches watches;              // what resolving has read, beyond what the manifest did
    Map watched;
    Map parsed_flags; // for spec_parse_link_flags
    Watches explored; // absolute: the folders that the manifest has read to the bottom
    VEC(OptionValue) options;
    VEC(Usage *) projects; // `usage`, then each subproject's
    VEC(DataFile) data_files;
    InstallFolders folders;
    Map full_names;                 // a shared library's file, to its name with the whole version
    const Compile *support_compile; // for the few C files that cleave writes
} Spec;

static inline TargetSpec *spec_target(const Spec *spec, const Target *target)
{
    return spec->targets.items[target->index];
}

static inline PartSpec *spec_part(const Spec *spec, const Part *part)
{
    return spec->parts.items[part->index];
}

static inline ImageSpec *spec_image(const Spec *spec, const Image *image)
{
    return spec->images.items[image->index];
}

// Makes a source path an input of regeneration, whether or not there is such a file.
FileStamp spec_watch(Arena *arena, Spec *spec, const char *path);

// link_line_parse_flags, done once for all the images that have the same flags.
const LinkLine *spec_parse_link_flags(Arena *arena, Spec *spec, Strings flags);

// Where a path in the build folder's lib/ or bin/ goes under the prefix.
const char *spec_installed(Arena *arena, const Spec *spec, const char *path);

// Makes the images, and every command that builds them, from the declarations. Reports all the
// mistakes that it can find.
bool spec_resolve(Arena *arena, Spec *spec, Diags *diags);
