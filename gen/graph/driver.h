// Asking a compiler driver what it would link. It alone knows what `-fopenmp`, `-fsanitize`,
// `--coverage` or `-static-libstdc++` add, and where its libraries live.
#pragma once

#include "graph/graph.h"

typedef struct {
    Strings command;    // without the arguments that cannot change the answer
    const char *folder; // where it runs
    const char *text;   // equal for two images that link the same outside libraries
} DriverQuestion;

DriverQuestion driver_question(Arena *arena, const LinkLine *line, const char *folder);

// Runs the driver with more arguments. Returns whether it succeeded; `*output` is all that it said.
bool driver_run(Arena *arena, DriverQuestion question, Strings more, const char **output);

// The linker's command line, program included. If it is empty, `*trouble` says why.
Strings driver_link_line(Arena *arena, const Model *model, DriverQuestion question,
                         const char **trouble);

// Whether the driver links --as-needed unless told otherwise, as some systems patch GCC to.
bool driver_links_as_needed(Arena *arena, const Model *model, Strings driver);

// A linker that will not say is taken to look back, which lets the most links through.
LinkerKind driver_linker(Arena *arena, const Model *model, DriverQuestion question);

bool driver_uses_lld(Arena *arena, const Model *model, DriverQuestion question);

// Whether a common symbol pulls a member that defines it. Only some releases do so unasked.
bool driver_lld_pulls_for_commons(Arena *arena, const Model *model, const Node *node);

// Whether a member may win against a file that is linked in any case, by being strong or by coming
// first. Only some releases of mold allow that.
bool driver_mold_prefers_members(const Node *node);

// The folders that the linker searches without being told to, such as /usr/local/lib.
Strings driver_default_folders(Arena *arena, const Model *model, DriverQuestion question);
