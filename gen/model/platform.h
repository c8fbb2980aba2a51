// The system that a project is built for, and how its linkers and loader behave. Code asks for a
// rule by name. Only a reader or writer of some format's own files tests the format.
#pragma once

#include "base/format.h"
#include "base/text.h"

typedef struct {
    const char *os;       // linux, windows or macos
    const char *arch;     // x86_64, aarch64 and so on
    const char *compiler; // gcc, clang or clang-cl
    Format format;
    Strings runner;             // what starts its programs here: wine, qemu or nothing
    Strings runner_environment; // NAME=value
} Platform;

typedef struct {
    const char *format_name;      // as cleave.abi spells it
    const char *os;               // the usual one, for a file that does not say
    const char *symbol_prefix;    // what compilers put before each name, and readers take off
    const char *library_forms;    // the files that -lNAME stands for, best first; `*` is NAME
    const char *soname_prefix;    // what comes before the file's name in a library's own name
    const char *cxx_runtime;      // for a C driver to link; NULL if objects ask for it themselves
    const char *export_attribute; // how source code exports a name without a macro
    const char *entry_points;     // a program defines one of these; separated by spaces
    const char *list_undefined;   // driver flags that make a link name all it lacks; likewise
    uint64_t export_limit;        // of one image; 0 for none

    // Compiling
    bool needs_dllimport; // a user must know that a name is imported, so macros have two forms
    bool exports_thread_data;
    bool has_code_models; // -mcmodel can move data out of the reach of short relocations
    bool has_msvc_rules;  // its command lines and its C++ are Microsoft's

    // Linking
    bool hidden_mention_hides; // one hidden definition or reference hides a name in its image
    bool has_def_files;        // a list can export what no object marks, and hides nothing
    bool auto_exports;         // an image in which nothing is marked exports everything
    bool has_version_scripts;
    bool has_linker_scripts;        // they can order an image's sections
    bool has_import_libraries;      // a link reads a stand-in, not the library itself
    bool libraries_allow_undefined; // unless their link says otherwise
    bool keeps_unused_libraries;    // however they were linked
    bool drops_unused_libraries;    // the same
    bool needs_weak_targets;        // a weak reference too needs a definition to link
    bool has_default_main;          // its runtime has a `main`, which calls another entry point
    bool looks_back;                // each of its linkers returns to archives that it has passed

    // Loading
    bool has_flat_namespace; // an import is sought in all that is loaded, not in one named library
    bool has_filters;        // a library can hand every search for a name to others: DT_AUXILIARY
    bool unifies_data;       // the images of a process share one copy of what several export
    bool starts_last_first;  // an image's initialisers run against the order of its link
    bool compares_types_by_name;
    bool ignores_case;           // in the names of libraries
    bool runner_starts_children; // under its runner a program can start another, but not a script

    // Reading a linked file
    bool shows_span;       // how far its relocations must reach
    bool shows_debug_info; // unless it was stripped
} PlatformRules;

const PlatformRules *platform_rules(const Platform *platform);

// For a linked file, whose compiler is not known.
const PlatformRules *format_rules(Format format);

// What a file's name says that it is, on any platform.
typedef enum { FILE_UNKNOWN, FILE_OBJECT, FILE_ARCHIVE, FILE_SHARED, FILE_LINKER_SCRIPT } FileKind;

FileKind platform_file_kind(const char *path);

static inline bool platform_names_library(const char *path)
{
    return platform_file_kind(path) == FILE_ARCHIVE || platform_file_kind(path) == FILE_SHARED;
}

// Whether a part can be loaded at the first call into it.
bool platform_loads_lazily(const Platform *platform);
#define PLATFORM_NOT_LAZY "loads at start-up: only ELF parts for x86-64 and AArch64 can be lazy"

// Whether a shared library's objects are changed to make its archive: see obj/coff/static_copy.h.
bool platform_copies_for_archives(const Platform *platform);

// How many bytes the short relocations of one image can span.
uint64_t platform_relocation_span(const Platform *platform);
