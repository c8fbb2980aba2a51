// What a newer family of libraries breaks of an older one's promises.
#pragma once

#include "abi/abi.h"
#include "check/finding.h"

// What changed and breaks nothing.
typedef struct {
    size_t added, moved;
} AbiDrift;

// Both must be sorted.
AbiDrift abi_compare(const Abi *old, const Abi *now, Findings *findings);
