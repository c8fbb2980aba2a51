// The definitions that a name with no definition may have been meant to be.
#pragma once

#include "check/finding.h"

// Start with `NearNames near = {.graph = graph};`. The rest is filled in on first use.
typedef struct {
    const Graph *graph;
    Map by_identifier; // `size` for `Box<int>::size() const`
    Strings identifiers;
    size_t spellings_tried;
} NearNames;

// Notes the near names on `finding`. Sets its help if one of them shows what went wrong.
void near_names_offer(NearNames *near, Findings *findings, Finding *finding);
