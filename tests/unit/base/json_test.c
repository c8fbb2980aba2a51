#include "../unit.h"

#include <inttypes.h>

#include <jansson.h>

#include "base/json.h"

// What Jansson reads back from `text` once we have written it.
static const char *round_trip(Arena *arena, const char *text)
{
    Buffer out = {.arena = arena};
    json_add_string(&out, text);
    json_t *parsed = json_loads(buffer_text(&out), JSON_DECODE_ANY, NULL);
    assert_non_null(parsed);
    const char *copy = text_copy(arena, json_string_value(parsed));
    json_decref(parsed);
    return copy;
}

static const char *sample(Arena *arena, bool compact)
{
    Buffer out = {.arena = arena};
    Json json = {.out = &out, .compact = compact};
    json_put(&json, "{");
    json_put_strings(&json, "none", (Strings){0});
    json_put(&json, "some: [%" PRIu64 ", null", UINT64_MAX);
    json_put(&json, "], %s: %d}", "\"", true);
    return buffer_text(&out);
}

TEST(a_document_gets_its_commas_and_indentation)
{
    assert_string_equal(sample(arena, true),
                        "{\"none\":[],\"some\":[18446744073709551615,null],\"\\\"\":true}\n");
    assert_string_equal(sample(arena, false), "{\n  \"none\": [],\n  \"some\": [\n"
                                              "    18446744073709551615,\n    null\n  ],\n"
                                              "  \"\\\"\": true\n}\n");
}

TEST(valid_text_survives_a_real_parser)
{
    Strings pieces = STRINGS("a", "\"", "\\", "\n", "\t", "\x01", "\x7F", "é", "€", "😀", "\\u");
    for (int round = 0; round < 2000; round++) {
        const char *text = random_text(fixture, pieces, 8);
        assert_string_equal(round_trip(arena, text), text);
    }
}

TEST(any_bytes_give_valid_json)
{
    assert_string_equal(round_trip(arena, "a\xFFz"), "a\xEF\xBF\xBDz");
    Strings pieces = STRINGS("\x80", "\xA0", "\xBF", "\xC0", "\xC3", "\xE0", "\xED", "\xF4", "\"");
    for (int round = 0; round < 5000; round++) {
        const char *text = random_text(fixture, pieces, 6);
        assert_true(strlen(round_trip(arena, text)) >= strlen(text));
    }
}

int main(void)
{
    return RUN_CASES(CASE(a_document_gets_its_commas_and_indentation),
                     CASE(valid_text_survives_a_real_parser), CASE(any_bytes_give_valid_json));
}
