// How to drive one family of compilers and linkers: named lists of words, which come from
// lua/toolchains/. A key is the path to a list there, such as "link.soname".
#pragma once

#include "base/map.h"
#include "model/model.h"

typedef struct {
    const char *name;
    Map words;                         // key -> Strings
    Map compile_words[LANGUAGE_COUNT]; // what toolchain_compile_words gives, by name
} Toolchain;

void toolchain_put(Arena *arena, Toolchain *toolchain, const char *key, Strings words);

// Empty if the toolchain does not have the key.
Strings toolchain_words(const Toolchain *toolchain, const char *key);

// The first word, or NULL.
const char *toolchain_word(const Toolchain *toolchain, const char *key);

// "compile.LANGUAGE.NAME" if the toolchain has it, and otherwise "compile.NAME".
Strings toolchain_compile_words(const Toolchain *toolchain, Language language, const char *name);

// The compiler's command; empty if there is none for the language.
Strings toolchain_compiler(const Toolchain *toolchain, Language language);

// A word that changes when the compiler is replaced.
const char *toolchain_identity(const Toolchain *toolchain, Language language);

// Appends `words` to `command`, with `value` in place of each `{}`.
void toolchain_fill(Arena *arena, Strings *command, Strings words, const char *value);
