// How far apart a link puts an image's bytes: the one statement of it, for checks, reports, plans
// and the links themselves. Code reaches data, and unwinding tables reach code, by 32-bit offsets.
// GNU ld lays an image out as
//
//     code   constants   GPU code   unwinding tables   data   zero-filled data   large data
//     |<------------------------------ the span ------------------------------>|
//
// Only 64-bit pointers lead to GPU code, so it can go last, or first. Where cleave does the link,
// it puts it there if the image would otherwise come near the limit.
#pragma once

#include "graph/graph.h"

enum { SPAN_WARNING_PERCENT = 90 };

typedef enum {
    GPU_AS_IT_FALLS,
    GPU_MOVED_BY_CLEAVE,
    GPU_PLACED_BY_SCRIPT, // the user's own, well or not
} GpuPlacement;

typedef struct {
    uint64_t bytes, limit; // an estimate, unless the file is linked; the limit of an archive is 0
    bool overflows;        // for certain: the link fails, or makes a file that cannot unwind
    uint64_t gpu_within;   // how much of `bytes` is GPU code
    GpuPlacement placement;
} Span;

Span span_measure(const Graph *graph, const Node *node);

// The same for a file that is already linked.
Span span_of_linked(const Object *image);

static inline bool span_is_near_limit(Span span)
{
    return span.limit && span.bytes > span.limit / 100 * SPAN_WARNING_PERCENT;
}

// What a device link will add to an image's units: a second copy of their relocatable cubins.
typedef struct {
    uint64_t size;      // an estimate; 0 if there is no such link to come
    bool is_compressed; // as they are
} DeviceLink;

DeviceLink span_device_link(const Node *node);

// Whether cleave could put the image's GPU code last, were it to do the link.
bool span_can_move_gpu_code(const Graph *graph, const Node *node);

// Whether it does.
bool span_moves_gpu_code(const Graph *graph, const Node *node);

// Writes the file that puts it there, under a name that starts with `stem`, and adds the words that
// the link needs before any of its objects.
bool span_prepare_link(Arena *arena, const Node *node, const char *stem, Strings *words,
                       Diags *diags);

// How far apart any two bytes of an image may be, whatever they are.
uint64_t span_limit(const Platform *platform, LinkerKind linker);
