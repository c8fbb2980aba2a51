// LLVM's bitstream container: blocks of records, packed to the bit under abbreviations that the
// block itself defines.
#pragma once

#include "obj/view.h"

typedef struct {
    enum {
        OPERAND_LITERAL,
        OPERAND_FIXED,
        OPERAND_VBR,
        OPERAND_ARRAY,
        OPERAND_CHAR6,
        OPERAND_BLOB
    } kind;
    uint64_t value; // the literal, or the width
} Operand;

typedef VEC(Operand) Abbreviation;

typedef struct {
    Arena *arena;
    View bytes;
    uint64_t position; // in bits
    unsigned id_width;
    uint64_t block_id;
    VEC(Abbreviation) abbreviations;
} Bitstream;

enum { RECORD_FIELDS = 8 };

typedef struct {
    uint64_t fields[RECORD_FIELDS]; // the code, then the first operands
    size_t count;
    View blob;
} BitstreamRecord;

// The top level of `bytes`, which follow the magic number.
Bitstream bitstream_open(Arena *arena, View bytes);

// The next top-level block. False at the end.
bool bitstream_next_block(Bitstream *top, Bitstream *block);

// The next record of a block, passing over the blocks within it. False at its end.
bool bitstream_next_record(Bitstream *block, BitstreamRecord *record);
