// A link command under construction, in the words of the manifest's toolchain.
#pragma once

#include "manifest/spec.h"

typedef struct {
    Arena *arena;
    const Spec *spec;
    Strings *words; // where the next ones go
} LinkWords;

// Adds the toolchain's words for `key`, with `value` in place of each `{}`.
static inline void link_words_add(const LinkWords *line, const char *key, const char *value)
{
    toolchain_fill(line->arena, line->words, toolchain_words(&line->spec->toolchain, key), value);
}

static inline void link_words_append(const LinkWords *line, Strings words)
{
    vec_append(line->arena, line->words, words);
}

// Returns whether the program is a compiler, which wants the compiler's flags too.
static inline bool link_words_add_driver(const LinkWords *line, Language language)
{
    Strings linker = toolchain_words(&line->spec->toolchain, "programs.link");
    link_words_append(line,
                      linker.count ? linker : toolchain_compiler(&line->spec->toolchain, language));
    link_words_add(line, "link.always", NULL);
    return linker.count == 0;
}
