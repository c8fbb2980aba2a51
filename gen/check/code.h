// The kinds of finding. This table drives `cleave explain CODE`, SARIF rules and docs/findings.md.
#pragma once

#include "base/buffer.h"

typedef enum { LEVEL_ERROR, LEVEL_WARNING, LEVEL_NOTE } Level;

// In the order that findings are printed.
typedef enum {
    CODE_MISSING_EXPORT,
    CODE_MISSING_IMPORT,
    CODE_WRONG_API_MACRO,
    CODE_INLINE_LEAK,
    CODE_UNDECLARED_DEPENDENCY,
    CODE_DEPENDENCY_CYCLE,
    CODE_UNRESOLVED_SYMBOL,
    CODE_DUPLICATE_SYMBOL,
    CODE_NON_PIC_OBJECT,
    CODE_CROSS_LIBRARY_DEVICE_CALL,
    CODE_TOO_MANY_EXPORTS,
    CODE_OVER_BUDGET,
    CODE_REMOVED_EXPORT,
    CODE_CHANGED_EXPORT,
    CODE_DUPLICATE_STATE,
    CODE_SPLIT_TYPE_IDENTITY,
    CODE_DROPPED_REGISTRATION,
    CODE_LIBRARY_TOO_LARGE,
    CODE_STALE_SUPPRESSION,
    CODE_UNUSED_EXPORT,
    CODE_UNUSED_DEPENDENCY,
    CODE_COUNT,
} Code;

typedef uint32_t CodeSet;
#define CODE_BIT(code) ((CodeSet)1 << (code))
_Static_assert(CODE_COUNT <= 32, "a CodeSet has a bit for each code");

// All but the name and summary are wrapped at 80 columns.
typedef struct {
    const char *name; // "missing-export"
    Level level;
    const char *summary; // one line
    const char *cause;
    const char *example; // code
    const char *repair;
} CodeInfo;

extern const CodeInfo code_table[CODE_COUNT];

// CODE_COUNT if there is no such code.
Code code_find(const char *name);

Strings code_names(Arena *arena);

// "error", "warning" or "note".
const char *level_name(Level level);

// The code's entry in the reference, as Markdown that also reads well on a terminal.
void code_describe(Buffer *out, Code code);
