// The project's declarations, read as far as someone has asked for them. Each run of libclang is
// cached, and is repeated only once a file that it read has changed.
#pragma once

#include "source/digest.h"
#include "source/survey.h"

// A need, and the library whose public header has it.
typedef struct {
    const Need *need;
    const Target *target;
} PublicNeed;

// A declaration in a public header, as the library's dependents see it.
typedef struct {
    const Declaration *declaration;
    const Target *target;
} Offer;

// A file that should have been read and could not be, or not all of it.
typedef struct {
    const char *path; // absolute
    const char *reason;
} Unread;

typedef VEC(Unread) UnreadFiles;
typedef VEC(const Source *) SourceList;

typedef struct {
    Arena *arena;
    Survey *survey;
    const Clang *clang;
    Declarations declarations;
    VEC(PublicNeed) needs;
    VEC(Offer) offers;
    Map by_symbol, by_name; // to Declarations
    Map places;             // each declaration's file and offset, to keep out repeats
    Map digests;            // each parsed source's path, to its Digest
    Map probes;             // a compiler and its system flags, to what dialect_probe said
    Map expansions;         // the answers of expand.c
    Map searches;           // a set: the macros that have been sought on an include path
    Map demangled;          // the symbols given to index_expect
} Index;

// NULL without libclang, and `*problem` says why.
Index *index_open(Arena *arena, const Model *model, unsigned jobs, const char **problem);

// Reads the public headers as dependents do. `traced`, by Target.index, says whose inline code to
// follow, which costs several times as much.
UnreadFiles index_read_public(Index *index, const bool *traced);

// Reads every file that uses an export macro, among `sources` and what they include.
UnreadFiles index_read_marked(Index *index, SourceList sources);

// Reads the headers that `sources` include, parsing as few of those as will do.
void index_read_included(Index *index, SourceList sources);

// Parses each of `sources`.
void index_read_sources(Index *index, SourceList sources);

// Whether `source` includes the file, or is it. If the source has not been parsed, whether it
// might.
bool index_sees(Index *index, const Source *source, const char *path);

// The header that defines the macro: for choice one that `source` includes, or else could. NULL if
// there is none.
File *index_defining_header(Index *index, const Source *source, const char *macro);

// source/expand.c

typedef enum { FOR_THIS_BUILD, FOR_WINDOWS } Audience;

// What the macro expands to where `source` is compiled, or would if that included its header. NULL
// if nothing defines it.
const char *index_macro_text(Index *index, const Source *source, const char *macro,
                             Audience audience);

// What the macro would expand to at the declaration, for Windows. NULL if an #if would leave the
// declaration out.
const char *index_windows_text(Index *index, const Declaration *declaration, const char *macro);

// source/lookup.c

// For a map from text to Declarations.
void index_file_under(Arena *arena, Map *map, const char *key, Declaration *declaration);
Declarations index_filed_under(const Map *map, const char *key);

// Says which symbols are about to be looked up, so that MSVC's are demangled together.
void index_expect(Index *index, Strings symbols);
const char *index_demangle(const Index *index, const char *symbol);

// The declarations that have been read of a mangled name. For a symbol that the compiler derives
// from another, such as a thunk or a vtable, those of its origin; for an instantiation, those of
// the template.
Declarations index_find(const Index *index, const char *symbol);

// The symbol of any one member, or NULL. A template has none, but an explicit specialisation does.
const char *index_member_symbol(const Declaration *type);

// Those with the symbol's name, whatever their type or linkage.
Declarations index_find_namesakes(const Index *index, const char *symbol);
