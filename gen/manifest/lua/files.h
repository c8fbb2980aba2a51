// From the paths and globs that a declaration lists to the files that they mean.
#pragma once

#include "manifest/declaration.h"
#include "manifest/lua/interpreter.h"

// The declaration whose table is on top of the Lua stack.
typedef struct {
    Interpreter *interpreter;
    lua_State *lua; // these three are the interpreter's
    Arena *arena;
    Diags *diags;
    const Map *products; // by source path
    ManifestCall declaration;
    const char *folder;
} CallReader;

typedef struct {
    const char *path;    // a source path
    const char *name;    // as patterns see it
    Product *product;    // or NULL
    const char *written; // the list's item, which lasts only as long as the Lua state
    bool globbed;
    bool has_plain_path;
} ListedFile;

typedef VEC(ListedFile) ListedFiles;

// The scope of that table, a call to the function `call`.
CallReader files_scope(Interpreter *interpreter, const Map *products, const char *call);

// A written path as a source path.
const char *files_resolve(const CallReader *scope, const char *written);

// The field's patterns, in the form that matches a ListedFile's name.
GlobSet files_patterns(const CallReader *scope, const char *field);

// Warns of each of those that matches none of `names`, if it is plain what was meant. Any other may
// be for files of another configuration.
void files_check_patterns(const CallReader *scope, const char *field, Strings names);

// Fills `files` with those that the field lists, each once. Reports any that is missing or cannot
// be named in a Ninja file.
void files_expand(const CallReader *scope, const char *field, Arena *scratch, ListedFiles *files);

// The one file that `written` names. False after reporting, as above.
bool files_find(const CallReader *scope, const char *written, ListedFile *file);
