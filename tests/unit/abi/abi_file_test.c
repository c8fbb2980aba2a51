#include "abi/abi_file.h"

#include "../unit.h"

static const char *print(Arena *arena, const Abi *abi)
{
    Buffer text = {.arena = arena};
    abi_file_print(&text, abi);
    return buffer_text(&text);
}

static const char *random_name(Fixture *fixture)
{
    Strings pieces = STRINGS("a", "end", " ", "\n", "\r", "#", "%", "%41", "@", ":", "\xff", "é");
    return text_concat(&fixture->arena, "x", random_text(fixture, pieces, 4));
}

TEST(any_name_survives_being_stored)
{
    for (int round = 0; round < 500; round++) {
        bool is_elf = round % 2;
        Export export = {.name = random_name(fixture),
                         .version = is_elf ? random_name(fixture) : NULL,
                         .kind = SYMBOL_DATA,
                         .size = random_below(fixture, 3),
                         .library = random_name(fixture)};
        Abi stored = {.platform = is_elf ? "elf-x86_64" : "pe-x86_64"}, read;
        vec_push(arena, &stored.exports, export);
        const char *text = print(arena, &stored);
        assert_true(abi_file_parse(arena, "x.abi", text, strlen(text), &read, diags));
        assert_int_equal(read.exports.count, 1);
        assert_string_equal(read.exports.items[0].name, export.name);
        assert_true(text_equal(read.exports.items[0].version, export.version));
        assert_string_equal(read.exports.items[0].library, export.library);
        assert_int_equal(read.exports.items[0].size, export.size);
    }
}

TEST(every_truncation_is_noticed)
{
    const char *text = "cleave-abi 1 elf-x86_64\narea function geo\ntable@V1 data:16 geo\nend";
    Abi abi;
    for (size_t size = 0; size < strlen(text); size++)
        assert_false(abi_file_parse(arena, "x.abi", text, size, &abi, diags));
    assert_true(abi_file_parse(arena, "x.abi", text, strlen(text), &abi, diags));
}

TEST(a_faulty_line_is_named)
{
    Strings lines = STRINGS("f function", "f routine geo", "f data:-1 geo", "f%4 data geo",
                            "f data:99999999999999999999 geo", "f@ data geo", "<<<<<<< HEAD");
    EACH (line, lines) {
        const char *text = text_format(arena, "cleave-abi 1 elf-x86_64\n\n%s\nend\n", line);
        Abi abi;
        assert_false(abi_file_parse(arena, "x.abi", text, strlen(text), &abi, diags));
        assert_true(text_starts(printed(diags), "x.abi:3:"));
    }
}

int main(void)
{
    return RUN_CASES(CASE(any_name_survives_being_stored), CASE(every_truncation_is_noticed),
                     CASE(a_faulty_line_is_named));
}
