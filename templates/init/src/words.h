#pragma once

#include "greet_words_export.h"

// Private, but called from another part. Remove the macro and run `cleave check` to see a finding.
GREET_WORDS_API const char *greet_salutation(void);
