// Faults that show when a file is loaded. `check` finds them in objects and `audit` in linked
// files, by these rules and in these words.
#pragma once

#include "check/finding.h"

// What glibc keeps spare for all the libraries that a process loads later, unless it is tuned.
enum { SPARE_STATIC_TLS = 1664 };

// `holders` are the images that take the bytes.
Finding *load_time_report_static_tls(Findings *findings, const char *module, uint64_t bytes,
                                     Strings holders);

// Whether a library's export is one that should not have a system library's name.
bool load_time_may_shadow(const Symbol *export);

// A library that defines one of these is an allocator, and one that uses one of those, a wrapper.
// Either replaces the system's functions on purpose.
#define ALLOCATOR_MARKS STRINGS("malloc")
#define WRAPPER_MARKS STRINGS("dlsym", "dlvsym")

void load_time_describe_shadow(Arena *arena, Finding *finding, const char *system);

// For data that `program` copies out of a library that is linked with -Bsymbolic.
void load_time_describe_copy(Arena *arena, Finding *finding, const char *program);

// For a kernel's stub, or else its launcher, that `other` exports too.
void load_time_describe_kernel(Arena *arena, Finding *finding, const char *other, bool is_stub);
