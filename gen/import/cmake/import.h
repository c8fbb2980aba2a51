// Turning a Codemodel into a Model: the state that the passes share, and the passes, in order.
#pragma once

#include "import/cmake/codemodel.h"

// A file that some compilation read.
typedef struct {
    const char *path; // absolute and normal
    int64_t modified;
    bool is_gone;
    size_t seen_by; // scratch, for listing each file once
} Input;

typedef VEC(Input *) Inputs;

typedef enum { UNIT_FRESH, UNIT_STALE, UNIT_UNBUILT } UnitState;

// An object, and what it was made from. An object library's are shared by all that link it.
typedef struct {
    const char *source, *object; // absolute
    const Compile *compile;      // NULL if it is prebuilt
    const CmakeGroup *group;     // NULL if it is prebuilt
    const char *listed_as;       // as in Source
    const char *precompiled;     // the header that CMake precompiles for it, or NULL
    bool generated;
    UnitState state;
    Inputs inputs;
} Unit;

typedef VEC(Unit *) Units;

typedef struct {
    const CmakeTarget *declared;
    Units units;          // those that it compiles, then those that it takes from elsewhere
    Image *image;         // NULL for an object library
    Strings include_dirs; // of all its units
    Inputs included;      // the project's own files that its units read, each once
    Map includes;         // the same, as a set of paths
} Imported;

typedef struct {
    Arena *arena;
    Diags *diags;
    Tree tree;
    Reply reply;
    Codemodel codemodel;
    const char *source_dir; // the model's, spelt as CMake would
    Model *model;
    Imported *targets;        // by CmakeTarget.index
    VEC(Imported *) by_image; // by Image.index
    Map compilers;            // CMake's name for a language -> Compiler
    Map units;                // object -> Unit
    Map inputs;               // path -> Input
} Import;

// An absolute path in the model's two forms.
const char *import_source_path(const Import *import, const char *path);
const char *import_build_path(const Import *import, const char *path);

// Whether the path lies in the source or the build folder.
bool import_owns(const Import *import, const char *path);

// Whether the path lies in any of the folders.
bool import_lies_in(Strings folders, const char *path);

// Where the target's commands run.
const char *import_work_folder(const Import *import, const CmakeTarget *target);

// Whether a library that the target links includes the header too.
bool import_inherits(const Import *import, const Imported *target, const char *header);

// The compiler for a language, with any flags that choose its target. NULL if there is none.
const Compiler *import_compiler(Import *import, const char *language);

// Appends the words of shell fragments, with those of any response files in their place.
void import_words(Import *import, const CmakeTarget *target, Strings fragments, Strings *words);

// Finds each target's objects, and how they are compiled.
bool import_units(Import *import);

// Adds an object that a target takes whole: an object library's, or a prebuilt one.
void import_take_object(Import *import, Imported *target, const char *path);

// Reads each image's link line.
bool import_links(Import *import);

// Finds what each object was made from, and whether it still matches.
void import_freshness(Import *import);

// Guesses each library's export macro, then its public headers. `chosen` overrides the guesses.
bool import_export_macros(Import *import, Strings chosen);
bool import_public_headers(Import *import, Strings chosen);

// Splits a flag's TARGET=VALUE. NULL if it names no target.
Target *import_override(Import *import, const char *flag, const char *text, const char **value);
