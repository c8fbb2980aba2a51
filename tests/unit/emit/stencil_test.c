#include "emit/stencil.h"

#include "../unit.h"

static const char *filled(Arena *arena, const char *text, const Bytes *values)
{
    Buffer out = {.arena = arena};
    stencil_fill(&out, stencil_make(arena, text), values);
    return buffer_text(&out);
}

TEST(slots_take_their_values_as_they_are)
{
    Bytes values[] = {bytes_of_text("one"), {0}, bytes_of_text("\1$")};
    assert_string_equal(filled(arena, "", values), "");
    assert_string_equal(filled(arena, "no slot\n", values), "no slot\n");
    assert_string_equal(filled(arena, "\1<\2\3>\1", values), "one<\1$>one");
}

int main(void)
{
    return RUN_CASES(CASE(slots_take_their_values_as_they_are));
}
