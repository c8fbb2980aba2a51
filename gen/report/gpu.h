// Where an image's GPU bytes go, and what would make them fewer.
#pragma once

#include "graph/graph.h"
#include "obj/gpu/code.h"

// The entries that have something in common, such as their architecture or their source.
typedef struct {
    const char *name;
    GpuKind kind; // only in `code`
    uint64_t count, stored, full;
    uint64_t recompressed; // only in `code`: an estimate of `stored` under zstd; 0 if it is no
                           // less, or unsure
} GpuShare;

typedef VEC(GpuShare) GpuShares;

typedef struct {
    const char *action; // "drop sm_75"
    const char *add;    // compiler flags; may be NULL
    const char *remove; // the same
    const char *caveat; // may be NULL
    uint64_t saves;
    bool is_estimate;
} GpuAdvice;

typedef struct {
    GpuCodes entries;
    uint64_t stored;
    uint64_t embedded; // the part of that which lies in sections for data
    GpuShares code;    // by kind, then by architecture
    GpuShares kinds, compressions, sections, sources; // largest first
    GpuShares kernels;                                // the same, by `full`; only if asked for
    size_t unread;                                    // entries whose kernels could not be listed
    VEC(GpuAdvice) advice;
} GpuProfile;

// Start with the arena, the diagnostics and `unpacks`.
typedef struct {
    Arena *arena;
    Diags *diags;
    bool unpacks;  // slower: lists kernels, and tries the strongest compression
    bool failed;   // a file could not be read
    Map files;     // GpuCodes by path
    Map namesakes; // by archive: a count for each member
} GpuProfiler;

GpuProfile gpu_profile(GpuProfiler *profiler, const Model *model, const Node *node);

// gpu_advice.c: sets `advice`, and each `recompressed`.
void gpu_advise(Arena *arena, GpuProfile *profile, bool tries_strongest);

// "cubin", "ptx", "lto" or "hip".
const char *gpu_kind_name(GpuKind kind);
