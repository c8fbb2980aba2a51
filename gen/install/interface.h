// What a project outside needs in order to use an installed library, whatever its build system.
#pragma once

#include "install/flags.h"

// Ends the CMake target for the archive of a library of both kinds.
#define INTERFACE_STATIC_ENDING "_static"

typedef struct {
    const Target *library; // one of these two
    const Package *package;
    bool link_only; // a static library's private dependency
} Requirement;

typedef struct Interface {
    const Target *library;
    const char *pkg_config, *cmake_name; // NULL where it is left out of that kind of package
    const char *description, *link_name; // may be NULL
    bool is_static;
    const struct Interface *archive; // how to use the static one of a library of both kinds
    Language language;               // C++ if any source is not C or assembly
    const char *file;      // what is loaded, or the archive; NULL for an interface library
    const char *link_file; // what -lNAME finds; NULL likewise
    Strings include_dirs, defines, flags, language_flags[LANGUAGE_COUNT];
    VEC(Strings) own_links; // each is one of its files, or flags that go together, as around one
    Strings outside_links;  // system libraries, as the linker takes them
    Strings link_flags;
    VEC(Requirement) libraries, packages;
} Interface;

typedef VEC(Interface) Interfaces;

// `contents` gains the prebuilt libraries inside the project that consumers must link.
Interface interface_of(Contents *contents, const Spec *spec, const Target *library);

// The same for a marked part that has a package name of its own.
Interface interface_of_part(Contents *contents, const Spec *spec, const Part *part);

// The names of a library's .pc file and CMake target.
const char *interface_pkg_config(Arena *arena, const Spec *spec, const Target *library);
const char *interface_cmake_name(Arena *arena, const Spec *spec, const Target *library);

// "zlib >= 1.2", as pkg-config reads it.
const char *interface_package_text(Arena *arena, const Package *package);

// A project's or a library's name as packages spell it. A manifest's names are free text.
const char *interface_name(Arena *arena, const char *name);
