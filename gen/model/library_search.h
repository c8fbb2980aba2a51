// How a linker finds its inputs: `-lz` is libz.so or else libz.a, in the first folder that has
// either. For how a dynamic loader finds libraries, see loader/finder.h.
#pragma once

#include "model/link_line.h"

// Returns the path, perhaps in a better form, if the search is to end there; otherwise NULL.
typedef const char *PathTest(void *context, const char *path);

typedef struct {
    Arena *arena;
    const PlatformRules *rules;
    const char *folder;  // where the link runs
    const char *sysroot; // "" if there is none
    Strings folders;     // in the order that they are searched
    PathTest *test;      // NULL to take any file that exists
    void *context;
} LibrarySearch;

// With the line's own folders, and none yet of those that a linker searches unasked.
LibrarySearch library_search_start(Arena *arena, const PlatformRules *rules, const LinkLine *line,
                                   const char *folder);

// Takes them as a command or a linker script writes them.
void library_search_add_folders(LibrarySearch *search, Strings folders);

// The names of the files that an input stands for in each folder, best first.
Strings library_search_names(const LibrarySearch *search, const LinkArgument *input);

// NULL if it is nowhere. A file that is named outright is first sought in `here`. The path is not
// normal: `..` may follow a symbolic link, so only the file system can shorten it.
const char *library_search_find(const LibrarySearch *search, const LinkArgument *input,
                                const char *here);

// One of the inputs of the linker script at `script`, which the link takes in that mode.
LinkArgument library_search_script_input(const LibrarySearch *search, const char *script,
                                         const char *name, LinkMode mode);
