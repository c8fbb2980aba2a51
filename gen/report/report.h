// How large each image is, how near its limits, and what crosses between images.
#pragma once

#include "check/finding.h"
#include "report/gpu.h"

// Something that an image can run out of.
typedef struct {
    const char *name; // "span", "exports", "size budget" or "export budget"
    uint64_t used, limit;
    bool in_bytes;
} Gauge;

typedef struct {
    const Node *node;
    const char *kind, *file;
    size_t sources; // 0 for a linked file that no build describes
    uint64_t size, sizes[SECTION_KIND_COUNT], exports;
    GpuProfile gpu;
    uint64_t gpu_other;  // the bytes of GPU sections that are in no entry
    uint64_t gpu_beyond; // those that lie outside the span
    VEC(Gauge) gauges;   // only the limits that apply
    Units largest;       // largest first
} Profile;

typedef struct {
    const Import *import;
    const char *name; // demangled
} Crossing;

// One image's use of another: a declared dependency, symbols that cross, or both.
typedef struct {
    const Node *from, *to;
    bool linked;             // `to` is on the link line
    size_t members;          // how many are pulled in, if `to` is an archive
    size_t unexported;       // how many of `crossings` are not exported
    VEC(Crossing) crossings; // the most used first
} Boundary;

typedef struct {
    const char *name, *os, *arch;
    VEC(Profile) profiles; // in the model's order
    VEC(Boundary) edges;   // by `from`, then by `to`
    const Findings *findings;
} Report;

Report report_make(GpuProfiler *profiler, const Graph *graph, const Findings *findings);

// Adds to `findings` those about the files' spans. False if a file cannot be read.
bool report_on_files(GpuProfiler *profiler, Strings paths, Findings *findings, Report *report);

// "shared library", "executable" and so on.
const char *report_kind_name(Kind kind);

// "12 symbols, 1 not exported, not linked".
const char *report_describe_edge(Arena *arena, const Boundary *edge);

// `text` with control characters, and bytes that are not UTF-8, spelled as \xNN.
const char *report_printable(Arena *arena, const char *text);

void report_print_text(Buffer *out, const Report *report, Palette palette);
void report_print_gpu_text(Buffer *out, const Profile *profile);
void report_print_dot(Buffer *out, const Report *report);
void report_print_json(Buffer *out, const Report *report, bool compact);
void report_print_html(Buffer *out, const Report *report);
