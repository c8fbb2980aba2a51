// Which part each source belongs to.
#pragma once

#include "manifest/spec.h"

typedef enum {
    CLAIM_NONE,     // the part's rules do not take the source
    CLAIM_EXCEPTED, // they would, but for `except`
    CLAIM_MATCH,
    CLAIM_REST, // the part takes it if no other does
} ClaimKind;

typedef struct {
    ClaimKind kind;
    const char *pattern; // the one that decided; NULL for a function or `rest`
} Claim;

// What one part's rules say of the source that patterns know as `name`.
Claim partition_claim(const PartSpec *part, const char *name);

// Gives each input its part. Reports unclaimed sources and empty parts.
void partition_inputs(Arena *arena, const Spec *spec, Diags *diags);
