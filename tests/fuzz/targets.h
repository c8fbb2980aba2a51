// Each parser of untrusted input, wrapped for libFuzzer. A target's corpus is corpus/NAME.
#pragma once

#include "base/bytes.h"
#include "base/diag.h"

typedef struct {
    const char *name;
    void (*run)(Arena *arena, Bytes input, Diags *diags);
} FuzzTarget;

// NULL if there is none of that name.
const FuzzTarget *fuzz_find(const char *name);

// Aborts if the parser breaks a promise. Memory faults are for the sanitizers to find.
void fuzz_run(const FuzzTarget *target, Bytes input);
