#include "../unit.h"

#include "source/lexer.h"

// The words outside directives, joined by spaces.
static const char *words(Arena *arena, const char *text)
{
    Strings found = {0};
    Lexer lexer = {.text = text, .size = strlen(text)};
    for (Buffer word = {.arena = arena}; lexer_next_word(&lexer, &word);)
        vec_push(arena, &found, text_copy(arena, word.data));
    return strings_join(arena, found, " ");
}

TEST(comments_and_literals_hold_no_words)
{
    assert_string_equal(words(arena, "a /* b */ c // d \\\r\n e\n f"), "a c f");
    assert_string_equal(words(arena, "a \"b\\\"c\" '\"' d 1'000 e"), "a d e");
    assert_string_equal(words(arena, "a R\"x( b )\" \n c )x\" d"), "a d");
}

TEST(a_directive_ends_with_its_logical_line)
{
    assert_string_equal(words(arena, "\xEF\xBB\xBF # define a \\\n b /*\n*/ c\nd # e"), "d e");
    assert_string_equal(words(arena, "#define X API\nAPI f(); // API\nAPI_TOO"), "API f API_TOO");
    assert_string_equal(words(arena, "#error don't\na"), "a");
}

TEST(any_text_is_read_within_its_bounds)
{
    Strings pieces =
        STRINGS("R\"", "(", ")", "\"", "'", "\\", "\n", "\r", "/*", "*/", "//", "#", "1");
    for (int round = 0; round < 5000; round++) {
        const char *text = random_text(fixture, pieces, 12);
        Lexer lexer = {.text = text, .size = random_below(fixture, strlen(text) + 1)};
        size_t end = 0;
        for (Token token; (token = lexer_next(&lexer)).kind; end = token_end(token)) {
            assert_true(token.offset >= end && token.length);
            assert_true(token_end(token) <= lexer.size);
        }
    }
}

int main(void)
{
    return RUN_CASES(CASE(comments_and_literals_hold_no_words),
                     CASE(a_directive_ends_with_its_logical_line),
                     CASE(any_text_is_read_within_its_bounds));
}
