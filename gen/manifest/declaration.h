// Pointing at a mistake inside a declaration that spans many lines.
#pragma once

#include "model/model.h"

typedef struct {
    const char *call, *name; // library "gpu"; `name` may be NULL
    Place place;
} ManifestCall;

ManifestCall declaration_of_target(const Target *target);
ManifestCall declaration_of_part(const Part *part);

// Reports at the line of the declaration that holds `word`, and notes where the declaration starts.
// If `word` is NULL or not there, as when a variable supplies it, reports at that start.
// The error form always returns false.
bool declaration_error(Diags *diags, ManifestCall declaration, const char *word, const char *format,
                       ...) PRINTF_LIKE(4);
void declaration_warning(Diags *diags, ManifestCall declaration, const char *word,
                         const char *format, ...) PRINTF_LIKE(4);
