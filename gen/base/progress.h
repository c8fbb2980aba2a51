// A status line on standard error, shown only on a terminal and once the work has proved slow.
// A thread of its own draws it, so work that cannot count its steps still shows signs of life.
// Only one may run at a time.
#pragma once

#include <stddef.h>

typedef struct Progress Progress;

// NULL where there is no terminal, which the other calls accept.
Progress *progress_start(const char *label);

// Cheap enough to call for each item, from any thread.
void progress_update(Progress *progress, size_t done, size_t total);

// Prints a line that stays, above the status line.
void progress_print(Progress *progress, const char *line);

// Between these, the status line is erased and stays so, while something else is printed.
void progress_pause(Progress *progress);
void progress_resume(Progress *progress);

// Erases the status line.
void progress_finish(Progress *progress);
