#include "../unit.h"

#include "base/codec.h"

typedef struct {
    uint64_t wide;
    int negative;
    const char *optional;
    Strings words;
} Record;

static void code_record(Codec *codec, Record *record)
{
    codec_signature(codec, "record 1");
    CODEC_NUMBER(codec, record->wide);
    CODEC_NUMBER(codec, record->negative);
    codec_text(codec, &record->optional);
    codec_strings(codec, &record->words);
}

static Record random_record(Fixture *fixture)
{
    Record record = {.wide = UINT64_MAX >> random_below(fixture, 64),
                     .negative = -(int)random_below(fixture, 1000),
                     .optional = random_below(fixture, 2) ? "" : NULL};
    for (size_t left = random_below(fixture, 5); left; left--)
        vec_push(&fixture->arena, &record.words, random_text(fixture, STRINGS("a", "\xFF"), 200));
    return record;
}

static Buffer encode(Arena *arena, Record record)
{
    Buffer out = {.arena = arena};
    code_record(&(Codec){.out = &out}, &record);
    return out;
}

// Reads from a block of the exact size, so that a sanitizer sees any step past it.
static Codec reader(Arena *arena, const char *data, size_t size)
{
    return (Codec){.arena = arena, .in = {memcpy(arena_alloc(arena, size, 1), data, size), size}};
}

TEST(what_is_written_is_read_back)
{
    for (int round = 0; round < 500; round++) {
        Record written = random_record(fixture), read = {0};
        Buffer bytes = encode(arena, written);
        Codec codec = reader(arena, bytes.data, bytes.size);
        code_record(&codec, &read);
        assert_false(codec.failed || codec.in.size);
        assert_true(read.wide == written.wide && read.negative == written.negative);
        assert_true(text_equal(read.optional, written.optional));
        assert_string_equal(strings_join(arena, read.words, ","),
                            strings_join(arena, written.words, ","));
    }
}

TEST(every_truncation_fails)
{
    for (int round = 0; round < 30; round++) {
        Buffer bytes = encode(arena, random_record(fixture));
        for (size_t size = 0; size < bytes.size; size++) {
            Codec codec = reader(arena, bytes.data, size);
            code_record(&codec, &(Record){0});
            assert_true(codec.failed);
        }
    }
}

TEST(damage_never_yields_more_than_the_input_holds)
{
    for (int round = 0; round < 3000; round++) {
        Buffer bytes = encode(arena, random_record(fixture));
        bytes.data[random_below(fixture, bytes.size)] = (char)random_below(fixture, 256);
        Codec codec = reader(arena, bytes.data, bytes.size);
        Record record = {0};
        code_record(&codec, &record);
        assert_true(record.words.count <= bytes.size);
        EACH (word, record.words)
            assert_true(!word || strlen(word) < bytes.size);
    }
}

TEST(another_signature_or_an_index_out_of_range_fails)
{
    Buffer bytes = encode(arena, (Record){0});
    Codec codec = reader(arena, bytes.data, bytes.size);
    codec_signature(&codec, "record 2");
    assert_true(codec.failed);

    codec = reader(arena, "\x04\x05", 2);
    assert_int_equal(codec_index(&codec, 0, 5), 4);
    assert_int_equal(codec_index(&codec, 0, 5), 0);
    assert_true(codec.failed);
}

TEST(a_seal_breaks_at_any_change)
{
    Buffer bytes = encode(arena, random_record(fixture));
    size_t size = bytes.size;
    codec_seal(&(Codec){.out = &bytes});
    Codec codec = reader(arena, bytes.data, bytes.size);
    assert_true(codec_unseal(&codec));
    assert_int_equal(codec.in.size, size);

    for (size_t i = 0; i < bytes.size; i++) {
        Codec cut = reader(arena, bytes.data, i);
        bytes.data[i] ^= 1;
        Codec changed = reader(arena, bytes.data, bytes.size);
        bytes.data[i] ^= 1;
        assert_false(codec_unseal(&cut) || codec_unseal(&changed));
    }
}

int main(void)
{
    return RUN_CASES(CASE(what_is_written_is_read_back), CASE(every_truncation_fails),
                     CASE(a_seal_breaks_at_any_change),
                     CASE(damage_never_yields_more_than_the_input_holds),
                     CASE(another_signature_or_an_index_out_of_range_fails));
}
