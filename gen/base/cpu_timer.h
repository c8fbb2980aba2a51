// A limit on the processor time of the calling thread. Only one may run at a time.
#pragma once

#include "base/arena.h"

typedef struct CpuTimer CpuTimer;

// Calls `on_expiry(context)`, as a signal handler, after `seconds` and then once every second.
// Returns NULL on failure, with errno set.
CpuTimer *cpu_timer_start(Arena *arena, unsigned seconds, void (*on_expiry)(void *), void *context);

void cpu_timer_pause(CpuTimer *timer);
void cpu_timer_resume(CpuTimer *timer);
void cpu_timer_finish(CpuTimer *timer);
