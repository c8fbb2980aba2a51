// Only calls are decoded. A call, or the taking of an address, is an `auipc` and then an
// instruction with the low 12 bits; the two are taken as one.
#include "obj/code/instruction.h"

void riscv_decode(View code, size_t at, Instruction *out)
{
    enum { UNCOMPRESSED = 3, OPCODE = 0x7f, AUIPC = 0x17, LOW_BITS = 0xfff };
    *out = BLANK_INSTRUCTION;
    unsigned first = code.data[at];
    unsigned size = (first & OPCODE) == AUIPC ? 8 : (first & UNCOMPRESSED) == UNCOMPRESSED ? 4 : 2;
    out->size = view_holds(code, at, size) ? size : 0;
    if (out->size == 8) {
        out->operation = OPERATION_CALL;
        out->is_direct = true;
        out->displacement = (int64_t)(int32_t)(view_u32(code, at) & ~(uint32_t)LOW_BITS) +
                            ((int32_t)view_u32(code, at + 4) >> 20);
    }
}
