// How near an image is to what its format can hold. Checks and reports share this arithmetic.
#pragma once

#include "check/finding.h"
#include "graph/span.h"

typedef struct {
    uint64_t sizes[SECTION_KIND_COUNT]; // of its units, and of its device link
    uint64_t size;                      // their sum
    Span span;
    uint64_t exports, export_limit; // a limit of 0 is none
} Headroom;

Headroom limits_measure(const Graph *graph, const Node *node);

// The largest span, and the most exports, that draw no finding. 0 is no limit.
Budget limits_of_platform(const Platform *platform, LinkerKind linker);

// These add `library-too-large` if it is due. They are in budgets.c.
void limits_report_span(Findings *findings, const Graph *graph, const Node *node);
void limits_report_linked_span(Findings *findings, const char *name, const Object *image);
