// Every instruction is one word, and its registers are always in the same bits.
#include "obj/code/instruction.h"

enum { WORD = 4, ZERO_REGISTER = 31 };

static uint32_t field(uint32_t word, unsigned low, unsigned width)
{
    return word >> low & ((1u << width) - 1);
}

static int64_t signed_field(uint32_t word, unsigned low, unsigned width)
{
    return (int32_t)(word << (32 - low - width)) >> (32 - width);
}

static bool describe_flow(uint32_t word, Instruction *out)
{
    out->is_direct = true;
    if ((word & 0x7c000000) == 0x14000000) { // b, bl
        out->operation = word >> 31 ? OPERATION_CALL : OPERATION_JUMP;
        out->displacement = WORD * signed_field(word, 0, 26);
    } else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) {
        out->operation = OPERATION_BRANCH; // b.cond, cbz
        out->displacement = WORD * signed_field(word, 5, 19);
    } else if ((word & 0x7e000000) == 0x36000000) { // tbz
        out->operation = OPERATION_BRANCH;
        out->displacement = WORD * signed_field(word, 5, 14);
    } else {
        static const Operation by_register[] = {OPERATION_JUMP, OPERATION_CALL, OPERATION_RETURN,
                                                OPERATION_OTHER};
        out->is_direct = false;
        if ((word & 0xfe000000) == 0xd6000000)
            out->operation = by_register[field(word, 21, 2)];
    }
    return field(word, 26, 3) == 5; // the class of branches and system instructions
}

static void describe_access(uint32_t word, Instruction *out)
{
    unsigned value = field(word, 0, 5), form = field(word, 28, 2);
    bool is_vector = field(word, 26, 1), is_single = form == 3, is_literal = form == 1;
    bool is_scaled = is_single && field(word, 24, 1);
    bool is_indexed = is_single && !is_scaled && field(word, 21, 1);
    bool is_atomic = is_indexed && !field(word, 10, 2);
    bool loads = is_literal || field(word, 22, is_single && !is_vector ? 2 : 1);
    unsigned scale = is_vector && is_single && field(word, 23, 1) ? 4 : field(word, 30, 2);
    out->reads = loads || is_atomic;
    out->writes = !loads || is_atomic;
    out->base = is_literal ? NO_REGISTER : field(word, 5, 5);
    if (is_scaled)
        out->displacement = (int64_t)field(word, 10, 12) << scale;
    else if (is_indexed && !is_atomic)
        out->index = field(word, 16, 5);
    else if (is_single && !is_indexed && field(word, 10, 2) != 1) // not post-indexed
        out->displacement = signed_field(word, 12, 9);
    else if (form == 2 && field(word, 24, 1)) // a pair, not post-indexed
        out->displacement = signed_field(word, 15, 7) * (WORD << (is_vector ? scale : scale / 2));
    if (is_vector)
        return;
    out->operation = OPERATION_MOVE;
    *(out->reads ? &out->target : &out->source) = value;
}

static void describe_arithmetic(uint32_t word, Instruction *out)
{
    out->target = field(word, 0, 5);
    if ((word & 0x1f000000) == 0x10000000) { // adr, adrp
        out->operation = OPERATION_ADDRESS;
    } else if ((word & 0xffc00000) == 0x91000000) { // add of a constant
        out->operation = OPERATION_ADDRESS;
        out->base = field(word, 5, 5);
        out->displacement = field(word, 10, 12);
    } else if ((word & 0xffe0ffe0) == 0xaa0003e0) { // mov
        out->operation = OPERATION_MOVE;
        out->source = field(word, 16, 5);
    } else if ((word & 0x3fe00000) == 0x1a800000) { // csel and its kin
        out->selects = true;
    } else if ((word & 0xffe0fc1f) == 0xeb00001f) { // cmp
        out->operation = OPERATION_COMPARE;
        out->source = field(word, 5, 5);
        out->second = field(word, 16, 5);
    }
}

void aarch64_decode(View code, size_t at, Instruction *out)
{
    *out = BLANK_INSTRUCTION;
    if (!view_holds(code, at, WORD))
        return;
    uint32_t word = view_u32(code, at), class = field(word, 25, 4);
    out->size = WORD;
    if (class == 2)
        out->extension = EXTENSION_SVE;
    else if ((class & 5) == 4)
        describe_access(word, out);
    else if (!describe_flow(word, out) && (class & 7) != 7) // that class has vector registers
        describe_arithmetic(word, out);
    if (out->target == ZERO_REGISTER)
        out->target = NO_REGISTER;
}
