// Runs libclang on many inputs at once, through the cache. Private to source/.
#pragma once

#include "source/index.h"
#include "source/parse.h"

typedef struct {
    Request request;      // the caller gives its dialect, language, source and headers
    const Target *target; // whose headers those are
    const Digest *digest;
} Job;

typedef VEC(Job) Jobs;

// Gives each job its digest, and adds what the digests hold to the index.
void jobs_run(Index *index, Jobs jobs);
