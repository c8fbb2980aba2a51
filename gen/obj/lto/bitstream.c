#include "obj/lto/bitstream.h"

enum { END_BLOCK, ENTER_BLOCK, DEFINE_ABBREVIATION, PLAIN_RECORD, FIRST_ABBREVIATION };
enum { WIDEST_FIELD = 32, MOST_OPERANDS = 256 };

static bool is_sound(const Bitstream *stream)
{
    return !*stream->bytes.damaged;
}

static uint64_t take_bits(Bitstream *stream, uint64_t width)
{
    uint64_t skip = stream->position % 8;
    uint64_t bits = view_number(stream->bytes, stream->position / 8, (skip + width + 7) / 8);
    stream->position += width;
    return bits >> skip & ((UINT64_C(1) << width) - 1);
}

// A number in chunks of `width` bits, each but the last with its top bit set.
static uint64_t take_vbr(Bitstream *stream, uint64_t width)
{
    uint64_t value = 0, more = UINT64_C(1) << width >> 1;
    for (uint64_t shift = 0;; shift += width - 1) {
        uint64_t chunk = take_bits(stream, width);
        if (shift < 64)
            value |= (chunk & (more - 1)) << shift;
        if (!(chunk & more))
            return value;
    }
}

static void align(Bitstream *stream)
{
    stream->position = (stream->position + 31) / 32 * 32;
}

static View take_bytes(Bitstream *stream, uint64_t size)
{
    align(stream);
    View bytes = view_slice(stream->bytes, stream->position / 8, size);
    stream->position += bytes.size * 8;
    align(stream);
    return bytes;
}

static Bitstream take_block(Bitstream *stream)
{
    Bitstream block = {.arena = stream->arena, .block_id = take_vbr(stream, 8)};
    uint64_t width = take_vbr(stream, 4);
    *stream->bytes.damaged |= width > WIDEST_FIELD;
    block.id_width = width > WIDEST_FIELD ? 0 : (unsigned)width;
    align(stream);
    block.bytes = take_bytes(stream, take_bits(stream, 32) * 4);
    return block;
}

static void define_abbreviation(Bitstream *stream)
{
    Abbreviation operands = {0};
    for (uint64_t left = take_vbr(stream, 5); left && is_sound(stream); left--) {
        Operand operand = {take_bits(stream, 1) ? OPERAND_LITERAL : (unsigned)take_bits(stream, 3),
                           0};
        if (operand.kind == OPERAND_LITERAL)
            operand.value = take_vbr(stream, 8);
        else if (operand.kind == OPERAND_FIXED || operand.kind == OPERAND_VBR)
            operand.value = take_vbr(stream, 5);
        *stream->bytes.damaged |= operands.count == MOST_OPERANDS ||
                                  (operand.kind != OPERAND_LITERAL && operand.value > WIDEST_FIELD);
        vec_push(stream->arena, &operands, operand);
    }
    vec_push(stream->arena, &stream->abbreviations, operands);
}

static void take_field(Bitstream *stream, Operand operand, BitstreamRecord *record)
{
    uint64_t value = operand.kind == OPERAND_FIXED   ? take_bits(stream, operand.value)
                     : operand.kind == OPERAND_VBR   ? take_vbr(stream, operand.value)
                     : operand.kind == OPERAND_CHAR6 ? take_bits(stream, 6)
                                                     : operand.value;
    if (record->count < RECORD_FIELDS)
        record->fields[record->count++] = value;
}

static void take_array(Bitstream *stream, Operand element, BitstreamRecord *record)
{
    for (uint64_t left = take_vbr(stream, 6); left && is_sound(stream); left--) {
        uint64_t before = stream->position;
        take_field(stream, element, record);
        if (stream->position == before) // the rest are the same, and take no room either
            return;
    }
}

static void take_abbreviated(Bitstream *stream, Abbreviation operands, BitstreamRecord *record)
{
    for (size_t i = 0; i < operands.count; i++) {
        if (operands.items[i].kind == OPERAND_BLOB)
            record->blob = take_bytes(stream, take_vbr(stream, 6));
        else if (operands.items[i].kind == OPERAND_ARRAY && i + 1 < operands.count)
            take_array(stream, operands.items[++i], record);
        else
            take_field(stream, operands.items[i], record);
    }
}

Bitstream bitstream_open(Arena *arena, View bytes)
{
    return (Bitstream){.arena = arena, .bytes = bytes, .id_width = 2};
}

bool bitstream_next_block(Bitstream *top, Bitstream *block)
{
    // Zeros may pad the end.
    if (top->position / 8 >= top->bytes.size || take_bits(top, top->id_width) != ENTER_BLOCK)
        return false;
    *block = take_block(top);
    return is_sound(top);
}

bool bitstream_next_record(Bitstream *block, BitstreamRecord *record)
{
    *record = (BitstreamRecord){.blob = view_slice(block->bytes, 0, 0)};
    uint64_t id;
    while ((id = take_bits(block, block->id_width)) < PLAIN_RECORD) {
        if (id == END_BLOCK || !is_sound(block))
            return false;
        if (id == ENTER_BLOCK)
            take_block(block);
        else
            define_abbreviation(block);
    }
    const Operand number = {OPERAND_VBR, 6};
    if (id == PLAIN_RECORD) {
        take_field(block, number, record);
        take_array(block, number, record);
    } else if (is_sound(block) && id - FIRST_ABBREVIATION < block->abbreviations.count) {
        take_abbreviated(block, block->abbreviations.items[id - FIRST_ABBREVIATION], record);
    } else {
        *block->bytes.damaged = true;
    }
    return is_sound(block);
}
