// What a function does with the addresses that it takes, from one pass over its instructions:
//
//     lea  registry(%rip), %rax
//     mov  %rax, %rdi
//     call Registry::add          passes `registry` as argument 0, and calls Registry::add
//
// An address is followed through registers only. What cannot be followed is left out.
#pragma once

#include "obj/layout.h"

typedef enum {
    TOUCH_CALL,
    TOUCH_READ,
    TOUCH_WRITE,
    TOUCH_PASS, // from here on, it is the address that is used and not what lies there
    TOUCH_COMPARE,
    TOUCH_RETURN,
} TouchKind;

typedef struct {
    TouchKind kind;
    const Label *label;
    bool is_at_start;    // the address is the label's own
    bool is_certain;     // no branch leads round it
    const Label *callee; // of TOUCH_PASS
    unsigned argument;   // likewise; 0 also for the place of a result
    size_t step;         // how many instructions come before it
    bool is_tested;      // a condition follows closely, and may be about it
} Touch;

typedef struct {
    VEC(Touch) touches;
    Extension extension;
} CodeTrace;

// Empty unless the code is for x86-64 or AArch64.
CodeTrace trace_function(Arena *arena, Layout *layout, const Label *function);

// Faster, where only the extension and what is called matter. Other touches are missing.
CodeTrace trace_calls(Arena *arena, Layout *layout, const Label *function);
