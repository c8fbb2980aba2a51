// The files that a link reads and the project does not link itself: libraries however they are
// named, the members of thin archives, scripts, and any other file that a flag names.
#pragma once

#include "manifest/spec.h"

typedef struct {
    Strings libraries; // absolute: those that the command names, as the linker will find them
    Strings words;     // for each of those, the last word of what names it
    Strings generated; // build products, which Ninja must make first
    uint64_t state;    // changes when any other file does, even for an older one
} OutsideFiles;

// Each of those files, and each place where a library would be found first, becomes an input of
// regeneration. `answers` is a cache, which starts zeroed.
const OutsideFiles *outside_find(Arena *arena, Spec *spec, Map *answers, Strings command);

// Such a state for the files that a compiler reads and leaves out of its dependency file: response
// files, profiles, plug-ins and sanitizers' lists.
uint64_t outside_compile_state(Arena *arena, Spec *spec, const Compile *compile);
