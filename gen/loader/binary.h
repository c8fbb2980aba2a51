// A file under audit, or a library that one of them loads.
#pragma once

#include "base/map.h"
#include "obj/object.h"

typedef struct Binary Binary;
typedef VEC(Binary *) Binaries;

typedef struct VersionedExport VersionedExport;
struct VersionedExport {
    const Symbol *symbol;
    VersionedExport *next; // another version of the same name
};

// Each architecture of a universal file is a Binary of its own.
struct Binary {
    const char *name; // as findings call it
    const char *path;
    const char *real_path;
    Format format;
    const char *arch;
    Objects objects;
    const Object *image;    // NULL for an archive or an object file
    bool is_given;          // named by the user
    bool is_import_library; // provides exports to archives, but is never loaded
    bool is_system;         // found in the loader's own folders
    Map exports;            // filled on first use
    bool has_index;
    Map *hidden; // likewise
};

// Reads the files, each once under whatever names it is given. A linker script stands for the files
// that it names.
bool binaries_read(Arena *arena, Strings paths, Binaries *binaries, Diags *diags);

// The files that a linker script stands for.
typedef struct {
    Strings libraries;
    Strings supplements; // archives and objects, which are only for those who link the libraries
    Strings elsewhere;   // named with -l and not beside it: where each would be if it were
} ScriptFiles;

// False if `text` is no script that names a file.
bool binary_follow_script(Arena *arena, const char *path, Bytes text, ScriptFiles *files);

// The library at `path`, if there is one that `user` could load. NULL if not, or after an error.
Binary *binary_read_library(Arena *arena, const char *path, const Binary *user, Diags *diags);

// Whether the two could be in one process.
bool binary_is_compatible(const Binary *a, const Binary *b);

// What an image exports under a name, or under `#12` for a DLL's twelfth. No loader finds an
// umbrella's placeholders, so it has nothing.
const VersionedExport *binary_exports(Arena *arena, Binary *binary, const char *name);

// Whether an image defines the name and keeps it to itself. One that was stripped does not show.
bool binary_hides(Arena *arena, Binary *binary, const char *name);

// Whether a symbol is an export that some source declares.
bool binary_is_own_export(const Symbol *symbol);
size_t binary_count_exports(const Binary *binary);
