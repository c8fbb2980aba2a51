// What only a person at a terminal sees: colour and progress.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// Escape sequences; all empty where colour is off.
typedef struct {
    const char *error, *warning, *note, *bold, *reset;
} Palette;

// Colour is on for a terminal or under CLICOLOR_FORCE, and always off under NO_COLOR.
Palette terminal_palette(FILE *stream);

// A status line on standard error, shown only on a terminal and once the work has proved slow.
typedef struct {
    const char *label;
    double next_draw; // in seconds; 0 when there is no terminal
    bool drawn;
} Progress;

Progress progress_start(const char *label);

// Cheap enough to call for each item.
void progress_update(Progress *progress, size_t done, size_t total);

// Erases the line.
void progress_finish(Progress *progress);
