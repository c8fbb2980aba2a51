// Whether a person is watching, and in what colours.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// Escape sequences; all empty where colour is off.
typedef struct {
    const char *error, *warning, *note, *bold, *reset;
} Palette;

// Whether the stream leads to a terminal that takes escape sequences.
bool terminal_is_attached(FILE *stream);

// Colour is on for a terminal or under CLICOLOR_FORCE, and always off under NO_COLOR.
Palette terminal_palette(FILE *stream);
