// Machine instructions, decoded just far enough to follow an address from register to register.
#pragma once

#include "obj/behaviour.h"
#include "obj/view.h"

enum { REGISTER_COUNT = 32, NO_REGISTER = REGISTER_COUNT };

typedef enum {
    OPERATION_OTHER,
    OPERATION_MOVE,    // `target` gets `source`, or else what is in memory, or else a constant
    OPERATION_ADDRESS, // `target` gets the address of the memory operand
    OPERATION_COMPARE, // `source` with `second`, memory or a constant
    OPERATION_CALL,
    OPERATION_JUMP,
    OPERATION_BRANCH, // a conditional jump
    OPERATION_RETURN,
    OPERATION_PADDING,
} Operation;

typedef struct {
    unsigned size; // 0 if the bytes are no instruction
    Operation operation;
    unsigned target, source, second; // registers; a store's `source` is what it stores
    unsigned base, index;            // the registers of the memory operand
    int64_t displacement;            // from `base`; for a direct jump or call, from the instruction
    unsigned displacement_at;        // where a relocation of the memory operand would be
    bool is_direct;                  // a jump or call that holds its own distance
    bool is_relative;                // the memory operand counts from the end of the instruction
    bool reads, writes;              // memory
    bool selects;                    // its result depends on a condition, as for cmov
    Extension extension;
} Instruction;

#define BLANK_INSTRUCTION                 \
    ((Instruction){.target = NO_REGISTER, \
                   .source = NO_REGISTER, \
                   .second = NO_REGISTER, \
                   .base = NO_REGISTER,   \
                   .index = NO_REGISTER})

// `at` is less than the size of `code`.
typedef void InstructionDecoder(View code, size_t at, Instruction *out);

InstructionDecoder x86_64_decode, aarch64_decode;
InstructionDecoder i386_decode, riscv_decode; // these are right about sizes and calls, and no more
