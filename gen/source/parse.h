// Runs of libclang. Private to source/.
#pragma once

#include "source/index.h"

typedef struct {
    const Clang *clang;
    const Survey *survey;
    const Dialect *dialect;
    Language language;
    Strings probed;     // from dialect_probe
    const char *source; // NULL to parse `headers` as a file that includes them all
    Strings headers;    // the public ones
    bool traces;        // their inline code is followed
} ParseRequest;

// Whether a digest for this request must hold the declarations in the file at `path`.
bool request_wants(const ParseRequest *request, const char *path);

Digest *parse(Arena *arena, const ParseRequest *request);

// jobs.c

typedef struct {
    ParseRequest request; // the caller gives its dialect, language, source and headers
    const Target *target; // whose headers those are
    const Digest *digest;
} ParseJob;

typedef VEC(ParseJob) Jobs;

// Gives the request what dialect_probe says, asking each compiler once.
void jobs_probe(Index *index, ParseRequest *request);

// Gives each job its digest, in parallel and through the cache, and adds them to the index.
void jobs_run(Index *index, Jobs jobs);
