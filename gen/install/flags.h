// Flags that name the project's own files and folders. An installed package must not need the
// sources, so it names copies below the prefix.
#pragma once

#include "install/contents.h"
#include "manifest/spec.h"

// Stands for the prefix in a word. No manifest's text may hold a control character.
#define PREFIX_MARK "\x01"

const char *flags_below_prefix(Arena *arena, const char *path);

// Appends the compiler's `flags` to `words`, as a consumer can use them.
void flags_add_compiling(Contents *contents, const Spec *spec, const Target *owner, Strings flags,
                         Strings *words);

// The same for a link's. The project's prebuilt libraries go to `libraries`, which follow a
// consumer's objects.
void flags_add_linking(Contents *contents, const Spec *spec, const Target *owner, Strings flags,
                       Strings *words, Strings *libraries);

// Appends what a consumer links for an entry of `links`.
void flags_add_library(Contents *contents, const Spec *spec, const Target *owner, const char *link,
                       Strings *libraries);
