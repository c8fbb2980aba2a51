// An instruction is prefixes, an opcode from one of four maps, perhaps a ModRM byte that names a
// register and a register or memory operand, and perhaps an immediate:
//
//     48      8d       05      xx xx xx xx         lea disp(%rip), %rax
//     REX.W   opcode   ModRM   displacement
#include "obj/code/instruction.h"

enum { LONGEST = 15, REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8, RAX = 0 };

// What follows each opcode of the first two maps. `.` nothing, `m` ModRM, `p` it is a prefix, `x`
// it is invalid. Immediates: `b` a byte, `w` two, `e` three, `z` two or four, `v` up to eight, `o`
// eight. `B` and `Z` are those after ModRM; so are `g` and `G`, but only for TEST.
// clang-format off
static const char FORMS[2][257] = {
    "mmmmbzxxmmmmbzx." "mmmmbzxxmmmmbzxx" "mmmmbzpxmmmmbzpx" "mmmmbzpxmmmmbzpx"
    "pppppppppppppppp" "................" "xx.mppppzZbB...." "bbbbbbbbbbbbbbbb"
    "BZxBmmmmmmmmmmmm" "..........x....." "oooo....bz......" "bbbbbbbbvvvvvvvv"
    "BBw...BZe.w..bx." "mmmmxxx.mmmmmmmm" "bbbbbbbbzzxb...." "p.pp..gG......mm",

    "mmmmx.....x.xm.B" "mmmmmmmmmmmmmmmm" "mmmmxxxxmmmmmmmm" "......x..x.xxxxx"
    "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm.mmmmmmmm"
    "zzzzzzzzzzzzzzzz" "mmmmmmmmmmmmmmmm" "...mBmxx...mBmmm" "mmmmmmmmmmBmmmmm"
    "mmBmBBBm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm",
};
// clang-format on

typedef struct {
    const uint8_t *bytes; // three times the longest, so that no read needs a check
    unsigned at;
    unsigned rex, map, opcode;
    bool is_short, has_f3; // the prefixes 66 and F3
    unsigned reg, rm;      // of ModRM; `rm` is NO_REGISTER for memory
    bool has_memory;
    Instruction *out;
} Decoder;

static unsigned take(Decoder *decoder)
{
    return decoder->bytes[decoder->at++];
}

static int64_t take_signed(Decoder *decoder, unsigned size)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)take(decoder) << 8 * i;
    return size == 1 ? (int8_t)value : size == 4 ? (int32_t)value : (int64_t)value;
}

static bool is_within(unsigned value, unsigned first, unsigned last)
{
    return value >= first && value <= last;
}

// Unrolled, a literal list becomes a few comparisons.
static inline bool is_among(unsigned opcode, const char *opcodes)
{
    bool found = false;
#pragma GCC unroll 8
    for (size_t i = 0; i < strlen(opcodes); i++)
        found |= (uint8_t)opcodes[i] == opcode;
    return found;
}

// AVX2 came with FMA and BMI, and widened the integer instructions.
static bool is_avx2(unsigned map, unsigned opcode, bool is_wide)
{
    if (map == 2)
        return (opcode >= 0x45 && !is_within(opcode, 0xdb, 0xdf)) || (is_wide && opcode >= 0x30);
    return map == 1 && is_wide &&
           (is_within(opcode, 0x60, 0x6d) || (opcode >= 0xd1 && !is_among(opcode, "\xe6\xe7\xf0")));
}

static void take_vector_prefix(Decoder *decoder, unsigned first)
{
    unsigned head = take(decoder), tail = first == 0xc5 ? head : take(decoder);
    decoder->rex = ~head >> 5 & (first == 0xc5 ? REX_R : REX_R | REX_X | REX_B);
    decoder->map = first == 0xc5 ? 1 : head & 7;
    decoder->has_f3 = (tail & 3) == 2;
    decoder->at += first == 0x62;
    decoder->opcode = take(decoder);
    decoder->out->extension = first == 0x62                                      ? EXTENSION_AVX512
                              : is_avx2(decoder->map, decoder->opcode, tail & 4) ? EXTENSION_AVX2
                                                                                 : EXTENSION_AVX;
}

// Returns the opcode's form.
static char take_opcode(Decoder *decoder)
{
    unsigned byte = take(decoder);
    for (; FORMS[0][byte] == 'p' && decoder->at < LONGEST; byte = take(decoder)) {
        decoder->rex = is_within(byte, 0x40, 0x4f) ? byte : 0;
        decoder->is_short |= byte == 0x66;
        decoder->has_f3 |= byte == 0xf3;
    }
    decoder->opcode = byte;
    if (is_among(byte, "\xc4\xc5\x62")) {
        take_vector_prefix(decoder, byte);
    } else if (byte == 0x0f) {
        byte = take(decoder);
        decoder->map = byte == 0x38 ? 2 : byte == 0x3a ? 3 : 1;
        decoder->opcode = decoder->map == 1 ? byte : take(decoder);
        if (decoder->map > 1)
            decoder->out->extension = EXTENSION_SSSE3;
    }
    if (decoder->map < 2)
        return FORMS[decoder->map][decoder->opcode];
    return decoder->map == 3 ? 'B' : 'm';
}

static unsigned widen(const Decoder *decoder, unsigned number, unsigned rex_bit)
{
    return (number & 7) | (decoder->rex & rex_bit ? 8 : 0);
}

static void take_operands(Decoder *decoder)
{
    enum { HAS_SIB = 4, NO_INDEX = 4, NO_BASE = 5 };
    Instruction *out = decoder->out;
    unsigned modrm = take(decoder), mode = modrm >> 6, base = modrm & 7;
    decoder->reg = widen(decoder, modrm >> 3, REX_R);
    decoder->has_memory = mode != 3;
    if (!decoder->has_memory) {
        decoder->rm = widen(decoder, base, REX_B);
        return;
    }
    out->is_relative = !mode && base == NO_BASE;
    if (base == HAS_SIB) {
        unsigned sib = take(decoder), index = widen(decoder, sib >> 3, REX_X);
        out->index = index == NO_INDEX ? NO_REGISTER : index;
        base = sib & 7;
    }
    bool has_base = mode || base != NO_BASE;
    out->base = has_base ? widen(decoder, base, REX_B) : NO_REGISTER;
    out->displacement_at = decoder->at;
    out->displacement = take_signed(decoder, mode == 2 || !has_base ? 4 : mode);
}

static unsigned immediate_size(const Decoder *decoder, char form)
{
    unsigned word = decoder->is_short && !(decoder->rex & REX_W) ? 2 : 4;
    bool is_test = (decoder->reg & 7) < 2;
    switch (form) {
    case 'b':
    case 'B':
        return 1;
    case 'g':
        return is_test;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'z':
    case 'Z':
        return word;
    case 'G':
        return is_test ? word : 0;
    case 'v':
        return decoder->rex & REX_W ? 8 : word;
    default:
        return form == 'o' ? 8 : 0;
    }
}

static Operation flow_of(const Decoder *decoder)
{
    unsigned opcode = decoder->opcode, group = decoder->reg & 7;
    if (decoder->map) {
        if (decoder->map == 1 && is_within(opcode, 0x18, 0x1f))
            return OPERATION_PADDING;
        return decoder->map == 1 && is_within(opcode, 0x80, 0x8f) ? OPERATION_BRANCH
                                                                  : OPERATION_OTHER;
    }
    if (is_within(opcode, 0x70, 0x7f) || is_within(opcode, 0xe0, 0xe3))
        return OPERATION_BRANCH;
    if (opcode == 0xe8 || (opcode == 0xff && group == 2))
        return OPERATION_CALL;
    if (opcode == 0xe9 || opcode == 0xeb || (opcode == 0xff && group == 4))
        return OPERATION_JUMP;
    if (opcode == 0x90 || opcode == 0xcc)
        return OPERATION_PADDING;
    return opcode == 0xc2 || opcode == 0xc3 ? OPERATION_RETURN : OPERATION_OTHER;
}

// Whether it only writes its r/m operand.
static bool is_store(const Decoder *decoder)
{
    unsigned opcode = decoder->opcode, group = decoder->reg & 7;
    if (decoder->map == 1)
        return is_among(opcode, "\x11\x13\x17\x29\x2b\x7f\xd6\xe7") ||
               (opcode == 0x7e && !decoder->has_f3) || is_within(opcode, 0x90, 0x9f);
    if (decoder->map)
        return decoder->map == 3 && is_among(opcode, "\x14\x15\x16\x17\x19\x39");
    return is_among(opcode, "\x88\x89\xc6\xc7") ||
           (is_among(opcode, "\xd9\xdb\xdd\xdf") && is_among(group, "\2\3\7"));
}

// Whether it reads its r/m operand and writes it back.
static bool is_update(const Decoder *decoder)
{
    unsigned opcode = decoder->opcode, group = decoder->reg & 7;
    if (decoder->map)
        return decoder->map == 1 && is_among(opcode, "\xab\xb0\xb1\xb3\xbb\xc0\xc1");
    return (opcode < 0x38 && (opcode & 7) < 2) || (is_within(opcode, 0x80, 0x83) && group != 7) ||
           is_among(opcode, "\x86\x87\xc0\xc1\xd0\xd1\xd2\xd3") || (opcode >= 0xfe && group < 2) ||
           (is_among(opcode, "\xf6\xf7") && is_among(group, "\2\3"));
}

static void describe_operands(Decoder *decoder)
{
    Instruction *out = decoder->out;
    unsigned opcode = decoder->map << 8 | decoder->opcode;
    bool stores = is_store(decoder), changes = stores || is_update(decoder);
    bool is_integer =
        !decoder->map || is_within(opcode, 0x140, 0x14f) || is_within(opcode, 0x190, 0x1c1);
    out->reads = decoder->has_memory && !stores && opcode != 0x8d;
    out->writes = decoder->has_memory && changes;
    out->selects = is_within(opcode, 0x140, 0x14f);
    if (opcode == 0x39 || opcode == 0x3b || (opcode == 0x81 && (decoder->reg & 7) == 7)) {
        out->operation = OPERATION_COMPARE;
        out->source = decoder->rm;
        out->second = opcode == 0x81 ? NO_REGISTER : decoder->reg;
    } else if (opcode == 0x8d) {
        out->operation = OPERATION_ADDRESS;
        out->target = decoder->reg;
    } else if (opcode == 0x89 || opcode == 0x8b) {
        out->operation = OPERATION_MOVE;
        out->target = stores ? decoder->rm : decoder->reg;
        out->source = stores ? decoder->reg : decoder->rm;
    } else if (is_integer && !is_among(opcode < 0x100 ? opcode : 0, "\x80\x83\x84\x85\xf6\xff")) {
        out->target = changes ? decoder->rm : decoder->reg;
    } else if (changes && is_integer) {
        out->target = decoder->rm;
    }
}

static void describe_plain(Decoder *decoder)
{
    unsigned opcode = decoder->opcode;
    if (decoder->map)
        return;
    if (is_within(opcode, 0xb8, 0xbf))
        decoder->out->operation = OPERATION_MOVE;
    if (is_within(opcode, 0x58, 0x5f) || is_within(opcode, 0xb0, 0xbf))
        decoder->out->target = widen(decoder, opcode, REX_B);
    else if (opcode == 0x3d)
        decoder->out->operation = OPERATION_COMPARE;
    else if (opcode < 0x38 || opcode == 0x98)
        decoder->out->target = RAX;
}

void x86_64_decode(View code, size_t at, Instruction *out)
{
    size_t room = code.size - at < LONGEST ? code.size - at : LONGEST;
    uint8_t bytes[3 * LONGEST] = {0};
    *out = BLANK_INSTRUCTION;
    Decoder decoder = {code.data + at, .rm = NO_REGISTER, .out = out};
    if (code.size - at < sizeof bytes)
        decoder.bytes = memcpy(bytes, code.data + at, room);
    char form = take_opcode(&decoder);
    bool has_operands = is_among((unsigned)form, "mBZgG");
    if (has_operands)
        take_operands(&decoder);
    int64_t immediate = take_signed(&decoder, immediate_size(&decoder, form));
    if (form == 'x' || form == 'p' || decoder.at > room) {
        *out = BLANK_INSTRUCTION;
        return;
    }

    out->size = decoder.at;
    out->operation = flow_of(&decoder);
    if (out->operation == OPERATION_OTHER) {
        (has_operands ? describe_operands : describe_plain)(&decoder);
    } else if (has_operands) {
        out->reads = decoder.has_memory && out->operation != OPERATION_PADDING;
    } else if (out->operation != OPERATION_RETURN && out->operation != OPERATION_PADDING) {
        out->is_direct = true;
        out->displacement = immediate + out->size;
    }
}

// What became REX prefixes are still INC and DEC, and an address is four bytes.
void i386_decode(View code, size_t at, Instruction *out)
{
    size_t size = 1;
    unsigned byte = code.data[at];
    while (FORMS[0][byte] == 'p' && !is_within(byte, 0x40, 0x4f) && size < LONGEST &&
           view_holds(code, at + size, 1))
        byte = code.data[at + size++];
    if (!is_within(byte, 0x40, 0x4f) && FORMS[0][byte] != 'o') {
        x86_64_decode(code, at, out);
        return;
    }
    size += FORMS[0][byte] == 'o' ? sizeof(uint32_t) : 0;
    *out = BLANK_INSTRUCTION;
    out->size = view_holds(code, at, size) ? (unsigned)size : 0;
}
