// One run of libclang.
#pragma once

#include "source/digest.h"
#include "source/survey.h"

typedef struct {
    const Clang *clang;
    const Survey *survey;
    const Dialect *dialect;
    Language language;
    Strings probed;     // from dialect_probe
    const char *source; // NULL to parse `headers` as a file that includes them all
    Strings headers;    // the public ones, whose inline code is followed
} Request;

// Whether a digest for this request must hold the declarations in the file at `path`.
bool request_wants(const Request *request, const char *path);

Digest *parse(Arena *arena, const Request *request);
