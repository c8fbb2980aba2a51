// The binary form of the build folder's caches. One function describes a type in both directions,
// so that reading and writing cannot drift apart:
//
//     static void code_test(Codec *codec, Test *test)
//     {
//         codec_text(codec, &test->name);
//         CODEC_NUMBER(codec, test->timeout);
//     }
//
// Reading damaged input is safe: it sets `failed` and yields zeros and empty strings from then on.
#pragma once

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/output.h"

typedef struct {
    Buffer *out;  // set when writing
    Arena *arena; // set when reading
    Bytes in;     // what is left to read; strings that were read point into it
    bool failed;
    uint64_t seal; // of what has been drained
} Codec;

// Codes the text that opens a file. Reading any other fails.
void codec_signature(Codec *codec, const char *signature);

// Writes `value` and returns it, or returns the value read. Most numbers take one byte, and a check
// reads them by the million, so that case is inline.
uint64_t codec_any_number(Codec *codec, uint64_t value);
static inline uint64_t codec_number(Codec *codec, uint64_t value)
{
    if (codec->out || !codec->in.size || *codec->in.data >= 0x80)
        return codec_any_number(codec, value);
    codec->in.size--;
    return *codec->in.data++;
}

// The same for an index or a count. Reading fails if the index is not below `limit`, or the count
// is more than the input could hold.
size_t codec_index(Codec *codec, size_t index, size_t limit);
size_t codec_count(Codec *codec, size_t count);

// `*text` may be NULL.
void codec_text(Codec *codec, const char **text);
void codec_strings(Codec *codec, Strings *strings);
void codec_bytes(Codec *codec, Bytes *bytes);

// output_drain, for a sealed file too large to hold. The codec writes to the output's `text`.
void codec_drain(Codec *codec, Output *output);

// Ends what was written with a hash of it all. For a file in which damage that still parses would
// do harm.
void codec_seal(Codec *codec);

// Checks that hash and takes it off the input, before anything is read. Returns whether it held.
bool codec_unseal(Codec *codec);

// Any integer, enumeration or boolean.
#define CODEC_NUMBER(codec, field) \
    ((field) = (__typeof__(field))codec_number(codec, (uint64_t)(field)))

// Codes an array's length and, when reading, fills it with zeroed items for the caller to code.
#define CODEC_LENGTH(codec, vec)                                                                   \
    do {                                                                                           \
        (vec).count = codec_count(codec, (vec).count);                                             \
        if (!(codec)->out)                                                                         \
            (vec).items =                                                                          \
                NEW_ARRAY((codec)->arena, __typeof__(*(vec).items), (vec).capacity = (vec).count); \
    } while (0)
