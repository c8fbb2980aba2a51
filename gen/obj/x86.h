// The x86-64 instruction that ends in the four-byte displacement at `at`, told from the bytes
// before it. Any other instruction has a byte there that says "relative to %rip", and no branch's
// opcode looks like one.
#pragma once

#include "obj/view.h"

enum {
    X86_LEA = 0x8d,
    X86_MOV = 0x8b,
    X86_EVEX = 0x62,
    X86_DISPLACEMENT = 4, // bytes, which end the instruction and are counted from its end
};

// Before the displacement come REX.W, the opcode, and the byte that says "relative to %rip". The
// last byte of an EVEX prefix can look like REX.W.
static inline bool x86_is_lea(View code, uint64_t at)
{
    return at >= 3 && view_holds(code, at, X86_DISPLACEMENT) &&
           (code.data[at - 3] & 0xfb) == 0x48 && code.data[at - 2] == X86_LEA &&
           (code.data[at - 1] & 0xc7) == 0x05 &&
           !(at >= 6 && code.data[at - 6] == X86_EVEX && (code.data[at - 5] & 0x0f) == 0x02);
}

// A call, a jump or a conditional jump.
static inline bool x86_is_branch(View code, uint64_t at)
{
    return at >= 1 && view_holds(code, at, X86_DISPLACEMENT) &&
           ((code.data[at - 1] & 0xfe) == 0xe8 ||
            (at >= 2 && code.data[at - 2] == 0x0f && (code.data[at - 1] & 0xf0) == 0x80));
}
