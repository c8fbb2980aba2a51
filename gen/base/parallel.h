// Running independent tasks on every core, with results that do not depend on timing.
#pragma once

#include "base/diag.h"

// What a task may use without locking.
typedef struct {
    Arena *arena; // lasts: the caller's arena adopts it
    Diags *diags;
} Worker;

typedef struct {
    size_t count;
    void (*run)(void *context, size_t index, Worker worker);
    void *context;
    unsigned threads;  // 0 for one per core
    const char *label; // for the progress line; NULL for none
} Tasks;

// Runs every task. Diagnostics arrive in task order. Returns whether none was an error.
bool parallel_run(Arena *arena, Tasks tasks, Diags *diags);

// The same in two halves, so that the caller's core can do other work in between. Tasks that have
// not begun when the arena is freed are dropped.
typedef struct TaskQueue TaskQueue;
TaskQueue *parallel_start(Arena *arena, Tasks tasks);
bool parallel_finish(Arena *arena, TaskQueue *queue, Diags *diags);

// Prints what a task found, once it and all before it have run. Only one is called at a time.
typedef void TaskReport(void *context, size_t index, Worker worker);

bool parallel_run_reporting(Arena *arena, Tasks tasks, TaskReport *report, Diags *diags);

// Those that this process may use.
unsigned parallel_core_count(void);
