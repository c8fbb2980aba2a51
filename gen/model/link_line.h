// A link command, read once into types. The same parser takes a compiler driver's command and a
// linker's own, in GNU, Apple or Microsoft spelling. So
//
//     cc -shared a.o -Wl,--whole-archive,libb.a,--no-whole-archive -Wl,-z,defs -lm
//
// has the inputs a.o, libb.a (whole) and the library m, and a policy that forbids undefined
// symbols. To teach cleave a flag, add a row to the table in link_line.c.
#pragma once

#include "model/platform.h"

typedef enum { NEED_AS_DRIVER_CHOOSES, NEED_IF_USED, NEED_ALWAYS } LibraryNeed;

// What earlier flags say about an input.
typedef struct {
    bool whole_archive;
    bool is_member;     // --start-lib: an object is taken by need, as if it were in an archive
    bool archives_only; // -Bstatic
    bool is_reexported; // Mach-O: the output offers its exports as its own
    LibraryNeed need;   // whether a shared library is recorded: --as-needed or --no-as-needed
    unsigned group;     // counted from 1, between --start-group and --end-group; else 0
} LinkMode;

typedef enum {
    ARGUMENT_OTHER,
    ARGUMENT_FILE,        // an object, an archive, a library or a linker script
    ARGUMENT_LIBRARY,     // -lNAME, or -l:FILE
    ARGUMENT_FRAMEWORK,   // Apple's
    ARGUMENT_DEF_FILE,    // a DLL's list of exports
    ARGUMENT_OUTPUT,      // -o
    ARGUMENT_LANGUAGE,    // a driver's -x, which makes sources of the files after it
    ARGUMENT_DESCRIPTION, // says something of the output, and has no effect on what is read
} ArgumentKind;

// An input, or a flag with its value.
typedef struct {
    ArgumentKind kind;
    const char *value; // the input's name or the flag's value, as written; NULL if there is none
    LinkMode mode;
    Strings words;   // this argument alone, spelt for the same program
    bool is_written; // the value is a file that the linker writes besides its output, such as a map
    bool sets_mode;  // it says how to take the inputs after it, other than by grouping them
    bool is_passed_on; // a driver only passes it on: -Wl, -Xlinker or -z
} LinkArgument;

typedef VEC(LinkArgument) LinkArguments;

// The flags that change which symbols a link needs, has or exports. Paths are as written.
typedef struct {
    Strings required;      // -u and the like: pulled from archives although no object names them
    Strings assigned;      // --defsym
    Strings assigned_from; // for each of those, the name that its value starts with, or NULL
    Strings excused;       // may stay undefined: --ignore-unresolved-symbol, and Mach-O's -U
    Strings wrapped;       // --wrap
    Strings excluded;      // --exclude-libs: the file names of archives, or ALL
    Strings run_paths;     // each may be several, with `:` between
    Strings dynamic_lists; // files of the only exports that a library binds through the loader
    Strings version_scripts;
    Strings version_texts;                        // those that lie within linker scripts
    Strings exported;                             // /export:, as an entry of a .def file
    Strings exported_symbols, unexported_symbols; // Mach-O's patterns
    Strings exported_lists, unexported_lists;     // and its files of them
    bool trusts_libraries;  // what the shared libraries that it links leave undefined is no error
    bool sanitizes;         // -fsanitize
    bool names_initializer; // -init
    bool starts_wide;       // -municode: the entry point is wmain
    bool allows_undefined, forbids_undefined; // neither, if it is left to the linker's default
    bool allows_duplicates;
    bool exports_all;        // --export-all-symbols: MinGW exports even what is not marked
    bool excludes_all;       // --exclude-all-symbols: MinGW exports only what is marked
    bool symbolic;           // a library binds to its own exports
    bool symbolic_functions; // or to just the functions among them
    bool symbolic_data;      // or, as -Bsymbolic asks, to all its data too
    bool exports_dynamic;    // a program exports more than its libraries ask for
    bool names_dynamic;      // --export-dynamic-symbol, which also makes exceptions to -Bsymbolic
    bool decides_stack;      // -z execstack or noexecstack
    bool drops_dead_code;    // --gc-sections
    bool uses_lto;           // -flto, which drops nothing from objects of machine code
    bool no_default_libraries;
    bool is_pie;         // it makes a position-independent program
    bool is_shared;      // it makes a shared library or a module
    bool is_static;      // it makes a program that loads no libraries
    bool is_relocatable; // it makes an object
} LinkPolicy;

typedef struct {
    const char *program; // NULL if there is none
    LinkArguments arguments;
    LinkPolicy policy;
    Strings search_folders; // as written
    const char *sysroot;    // as written, or NULL
    const char *soname;     // or NULL
    const char *depfile;    // where it lists what it read, or NULL
    Strings unread;         // response files that could not be read
} LinkLine;

// `folder` is where the command runs. Response files are read, at any depth.
LinkLine link_line_parse(Arena *arena, Strings command, const char *folder);

// The same for arguments with no program before them.
LinkLine link_line_parse_flags(Arena *arena, Strings flags, const char *folder);

// Whether the program is lld-link or link.exe, which is run with no driver.
bool link_program_is_microsoft(const char *program);

static inline bool link_argument_is_input(const LinkArgument *argument)
{
    return argument->kind == ARGUMENT_FILE || argument->kind == ARGUMENT_LIBRARY;
}

// If so, what only dead code uses may stay undefined.
static inline bool link_policy_may_drop_code(const LinkPolicy *policy)
{
    return policy->drops_dead_code || policy->uses_lto;
}

// The name that a reference to `name` binds to, which only --wrap changes.
const char *link_policy_redirect(Arena *arena, const LinkPolicy *policy, const char *name);
