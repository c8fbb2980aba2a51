#include "base/depfile.h"

#include "../unit.h"

TEST(reads_every_rule)
{
    const char *text = "a.o b.o : x.h \\\r\n  my\\ y.h\\\n c:d$$\\#.h\nx.h:\n\nother: z.h";
    assert_string_equal(strings_join(arena, depfile_parse(arena, text), "|"),
                        "x.h|my y.h|c:d$#.h|z.h");
}

TEST(what_is_written_reads_back)
{
    for (int i = 0; i < 500; i++) {
        Strings paths = {0};
        for (int j = 0; j < 3; j++)
            vec_push(arena, &paths,
                     text_concat(arena,
                                 random_text(fixture, STRINGS("a", " ", "#", "$", "/", "é"), 5),
                                 "h"));
        Buffer rule = {.arena = arena};
        depfile_write(&rule, "the output", paths);
        assert_string_equal(strings_join(arena, depfile_parse(arena, buffer_text(&rule)), "|"),
                            strings_join(arena, paths, "|"));
    }
}

int main(void)
{
    return RUN_CASES(CASE(reads_every_rule), CASE(what_is_written_reads_back));
}
