// A dylib on its way into parts.
//
// Say a.o defines the hidden `f`, and b.o, in another part, uses it. In the copies of both it is
// called `f.cleave.123`, and a.o's exports it. The parts link against stubs of one another, and the
// umbrella re-exports them all. It also runs their initialisers, in the merged order.
#pragma once

#include "obj/macho/rewrite.h"
#include "split/flag_rules.h"
#include "split/job.h"

typedef struct {
    Stub stub;
    VEC(Bytes) copies;  // of its members
    uint64_t signature; // of those, and of where their imports lead
} DylibPart;

typedef struct {
    Job *job;
    DylibPart *parts;
    const char *runtime; // C, to be linked into the umbrella
} Dylib;

// copies.c: fills in all the above.
bool dylib_copy_members(Dylib *dylib);
