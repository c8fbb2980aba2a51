#include "base/codec.h"

enum { LONGEST_NUMBER = 10, SEAL_BLOCK = 64 * 1024 };

static void skip(Codec *codec, size_t count)
{
    codec->in.data += count;
    codec->in.size -= count;
}

static size_t fail(Codec *codec)
{
    codec->failed = true;
    codec->in.size = 0;
    return 0;
}

void codec_signature(Codec *codec, const char *signature)
{
    const char *found = signature;
    codec_text(codec, &found);
    if (!text_equal(found, signature))
        fail(codec);
}

// Seven bits to a byte, lowest first; the top bit says that more follow.
static inline void write_number(Buffer *out, uint64_t value)
{
    char *start = buffer_reserve(out, LONGEST_NUMBER), *end = start;
    for (; value >= 0x80; value >>= 7)
        *end++ = (char)(value | 0x80);
    *end++ = (char)value;
    out->size += (size_t)(end - start);
}

uint64_t codec_any_number(Codec *codec, uint64_t value)
{
    if (codec->out) {
        write_number(codec->out, value);
        return value;
    }
    value = 0;
    for (unsigned shift = 0; shift < 64 && codec->in.size; shift += 7) {
        uint8_t byte = *codec->in.data;
        skip(codec, 1);
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    return fail(codec);
}

size_t codec_index(Codec *codec, size_t index, size_t limit)
{
    if (codec->out) {
        write_number(codec->out, index);
        return index;
    }
    uint64_t value = codec_number(codec, index);
    return value < limit ? (size_t)value : fail(codec);
}

size_t codec_count(Codec *codec, size_t count)
{
    return codec_index(codec, count, codec->in.size);
}

// A string is its size with the NUL, then those bytes. NULL has size 0.
void codec_text(Codec *codec, const char **text)
{
    if (codec->out) {
        size_t size = *text ? strlen(*text) + 1 : 0;
        write_number(codec->out, size);
        buffer_add_bytes(codec->out, *text, size);
        return;
    }
    size_t size = codec_count(codec, 0);
    if (size > codec->in.size || (size && codec->in.data[size - 1] != '\0'))
        size = fail(codec);
    *text = codec->failed ? "" : size ? (const char *)codec->in.data : NULL;
    skip(codec, size);
}

void codec_strings(Codec *codec, Strings *strings)
{
    CODEC_LENGTH(codec, *strings);
    EACH_REF (item, *strings)
        codec_text(codec, item);
}

void codec_bytes(Codec *codec, Bytes *bytes)
{
    size_t size = codec_count(codec, bytes->size);
    if (codec->out) {
        buffer_add_bytes(codec->out, bytes->data, size);
        return;
    }
    *bytes = (Bytes){codec->in.data, size <= codec->in.size ? size : fail(codec)};
    skip(codec, bytes->size);
}

// Block by block, so that a writer need not keep those that are done.
static uint64_t extend_seal(uint64_t seal, const void *data, size_t size)
{
    for (size_t at = 0; at < size; at += SEAL_BLOCK) {
        size_t length = size - at < SEAL_BLOCK ? size - at : SEAL_BLOCK;
        uint64_t pair[] = {seal, text_hash((const char *)data + at, length)};
        seal = text_hash(pair, sizeof pair);
    }
    return seal;
}

void codec_drain(Codec *codec, Output *output)
{
    _Static_assert(OUTPUT_BLOCK % SEAL_BLOCK == 0, "a reader must find the same blocks");
    Buffer *out = codec->out;
    codec->seal = extend_seal(codec->seal, out->data, out->size - out->size % OUTPUT_BLOCK);
    output_drain(output);
}

void codec_seal(Codec *codec)
{
    uint64_t hash = extend_seal(codec->seal, codec->out->data, codec->out->size);
    buffer_add_bytes(codec->out, &hash, sizeof hash);
}

bool codec_unseal(Codec *codec)
{
    uint64_t hash;
    if (codec->in.size < sizeof hash)
        return fail(codec);
    codec->in.size -= sizeof hash;
    memcpy(&hash, codec->in.data + codec->in.size, sizeof hash);
    return hash == extend_seal(0, codec->in.data, codec->in.size) || fail(codec);
}
