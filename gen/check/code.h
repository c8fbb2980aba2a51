// The kinds of finding. Each has a row here and a section in templates/findings.md.
#pragma once

#include "base/buffer.h"

typedef enum { LEVEL_ERROR, LEVEL_WARNING, LEVEL_NOTE } Level;

// In the order that findings are printed.
#define CODES(ROW)                                                                \
    ROW(CODE_MISSING_EXPORT, "missing-export", LEVEL_ERROR)                       \
    ROW(CODE_MISSING_IMPORT, "missing-import", LEVEL_ERROR)                       \
    ROW(CODE_WRONG_API_MACRO, "wrong-api-macro", LEVEL_ERROR)                     \
    ROW(CODE_INLINE_LEAK, "inline-leak", LEVEL_ERROR)                             \
    ROW(CODE_UNDECLARED_DEPENDENCY, "undeclared-dependency", LEVEL_ERROR)         \
    ROW(CODE_DEPENDENCY_CYCLE, "dependency-cycle", LEVEL_ERROR)                   \
    ROW(CODE_UNRESOLVED_SYMBOL, "unresolved-symbol", LEVEL_ERROR)                 \
    ROW(CODE_DUPLICATE_SYMBOL, "duplicate-symbol", LEVEL_ERROR)                   \
    ROW(CODE_NON_PIC_OBJECT, "non-pic-object", LEVEL_ERROR)                       \
    ROW(CODE_CROSS_LIBRARY_DEVICE_CALL, "cross-library-device-call", LEVEL_ERROR) \
    ROW(CODE_LAZY_DATA, "lazy-data", LEVEL_ERROR)                                 \
    ROW(CODE_TOO_MANY_EXPORTS, "too-many-exports", LEVEL_ERROR)                   \
    ROW(CODE_OVER_BUDGET, "over-budget", LEVEL_ERROR)                             \
    ROW(CODE_REMOVED_EXPORT, "removed-export", LEVEL_ERROR)                       \
    ROW(CODE_CHANGED_EXPORT, "changed-export", LEVEL_ERROR)                       \
    ROW(CODE_UNRESOLVED_IN_CONSUMER, "unresolved-in-consumer", LEVEL_WARNING)     \
    ROW(CODE_EXPORTED_TLS, "exported-tls", LEVEL_WARNING)                         \
    ROW(CODE_DUPLICATE_STATE, "duplicate-state", LEVEL_WARNING)                   \
    ROW(CODE_SPLIT_TYPE_IDENTITY, "split-type-identity", LEVEL_WARNING)           \
    ROW(CODE_ABI_MISMATCH, "abi-mismatch", LEVEL_WARNING)                         \
    ROW(CODE_ODR_VIOLATION, "odr-violation", LEVEL_WARNING)                       \
    ROW(CODE_INIT_ORDER, "init-order", LEVEL_WARNING)                             \
    ROW(CODE_LOST_OVERRIDE, "lost-override", LEVEL_WARNING)                       \
    ROW(CODE_SPLIT_SECTION, "split-section", LEVEL_WARNING)                       \
    ROW(CODE_SHADOWS_SYSTEM_SYMBOL, "shadows-system-symbol", LEVEL_WARNING)       \
    ROW(CODE_LEAKED_EXPORT, "leaked-export", LEVEL_WARNING)                       \
    ROW(CODE_DUPLICATE_KERNEL, "duplicate-kernel", LEVEL_WARNING)                 \
    ROW(CODE_STATIC_TLS, "static-tls", LEVEL_WARNING)                             \
    ROW(CODE_EXECUTABLE_STACK, "executable-stack", LEVEL_WARNING)                 \
    ROW(CODE_DROPPED_REGISTRATION, "dropped-registration", LEVEL_WARNING)         \
    ROW(CODE_LIBRARY_TOO_LARGE, "library-too-large", LEVEL_WARNING)               \
    ROW(CODE_STALE_SUPPRESSION, "stale-suppression", LEVEL_WARNING)               \
    ROW(CODE_UNUSED_EXPORT, "unused-export", LEVEL_NOTE)                          \
    ROW(CODE_UNUSED_DEPENDENCY, "unused-dependency", LEVEL_NOTE)

#define CODE_CONSTANT(code, name, level) code,
typedef enum { CODES(CODE_CONSTANT) CODE_COUNT } Code;

typedef uint64_t CodeSet;
#define CODE_BIT(code) ((CodeSet)1 << (code))
_Static_assert(CODE_COUNT <= 64, "a CodeSet has a bit for each code");

typedef struct {
    const char *name;
    Level level;
} CodeInfo;

extern const CodeInfo code_table[CODE_COUNT];

// The parts of a code's section.
typedef struct {
    const char *summary, *cause, *example, *repair;
} CodeText;

CodeText code_text(Arena *arena, Code code);

// CODE_COUNT if there is no such code.
Code code_find(const char *name);

Strings code_names(Arena *arena);

// "error", "warning" or "note".
const char *level_name(Level level);

// The code's entry in the reference, as Markdown that also reads well on a terminal.
void code_describe(Buffer *out, Code code);
