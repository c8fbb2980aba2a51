// The machine, and this process's place in it.
#pragma once

#include <time.h>

#include "base/diag.h"

// A link to the running program's file.
#define SYSTEM_OWN_BINARY "/proc/self/exe"

// A link to wherever its standard output goes.
#define SYSTEM_OWN_OUTPUT "/proc/self/fd/1"

// An environment variable, or NULL.
const char *system_variable(const char *name);

// As `uname -m` prints it.
const char *system_arch(Arena *arena);

// The dynamic loader that started cleave, or "" if none did.
const char *system_loader(void);

#define NANOSECONDS_PER_SECOND INT64_C(1000000000)

static inline int64_t system_nanoseconds(struct timespec time)
{
    return time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_nsec;
}

// Nanoseconds since 1970, by the clock that stamps files.
int64_t system_now(void);

// From now on Ctrl-C does not end cleave, though it still ends the programs that cleave starts.
void system_survive_interrupts(void);

enum { HUGE_PAGE = 2 * 1024 * 1024 };

// As malloc, but in huge pages if it fills one: one fault costs far less than 512.
void *system_allocate(size_t size);

// Says that all of it is about to be written. One call costs less than a fault for each page.
enum { WORTH_PREFAULTING = 32 * 1024 };
void system_prefault(void *memory, size_t size);

// Gives back the memory that has been freed. Arenas in huge pages could not reuse it.
void system_trim_memory(void);

// Flushes standard output, and reports it if any write to it failed.
bool system_flush_output(Diags *diags);
