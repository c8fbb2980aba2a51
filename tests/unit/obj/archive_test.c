#include "obj/archive.h"

#include "base/file.h"
#include "compile.h"

#define LONG_NAME "a_name_too_long_for_a_header.txt"

static const char *listing(Arena *arena, const char *path, Diags *diags)
{
    ArchiveMembers members = {0};
    if (!archive_read(arena, path, &members, diags))
        return printed(diags);
    Buffer text = {.arena = arena};
    EACH (member, members)
        buffer_printf(&text, "%s=%.*s;", member.name, (int)member.bytes.size, member.bytes.data);
    return buffer_text(&text);
}

static void put_members(Diags *diags)
{
    file_make_folders("sub", diags);
    PUT_FILE("x", "odd");
    PUT_FILE("sub/x", "even");
    PUT_FILE(LONG_NAME, "12345678");
}

TEST(members_come_in_order_even_with_one_name)
{
    put_members(diags);
    must_run(arena, "ar qc gnu.a x " LONG_NAME " sub/x");
    assert_string_equal(listing(arena, "gnu.a", diags), "x=odd;" LONG_NAME "=12345678;x=even;");
    must_run(arena, "llvm-ar qc --format=bsd bsd.a " LONG_NAME);
    assert_string_equal(listing(arena, "bsd.a", diags), LONG_NAME "=12345678;");
}

TEST(thin_members_are_sought_beside_the_archive)
{
    put_members(diags);
    must_run(arena, "ar qc inner.a sub/x " LONG_NAME);
    must_run(arena, "ar qcT sub/thin.a x inner.a");
    assert_string_equal(listing(arena, "sub/thin.a", diags),
                        "../x=odd;x=even;" LONG_NAME "=12345678;");
    unlink("x");
    assert_string_equal(listing(arena, "sub/thin.a", diags),
                        "sub/../x: error: cannot read: No such file or directory\n"
                        "  the thin archive sub/thin.a refers to it\n");
}

TEST(a_cut_is_noticed_even_between_members)
{
    compile(arena, "g++", "int f() { return 1; }");
    must_run(arena, "ar qcs two.a a.o a.o");
    Bytes whole;
    assert_true(file_map(arena, "two.a", &whole, diags));
    for (size_t size = sizeof "!<arch>\n"; size < whole.size; size++)
        assert_false(
            archive_parse(arena, "two.a", (Bytes){whole.data, size}, &(ArchiveMembers){0}, diags));
}

TEST(a_member_that_is_no_object_is_named)
{
    put_members(diags);
    must_run(arena, "ar qc text.a x");
    assert_false(object_read(arena, "text.a", &(Objects){0}, diags));
    assert_true(text_starts(printed(diags), "text.a(x): error: this is not an ELF"));
}

int main(void)
{
    return RUN_CASES(CASE(members_come_in_order_even_with_one_name),
                     CASE(thin_members_are_sought_beside_the_archive),
                     CASE(a_cut_is_noticed_even_between_members),
                     CASE(a_member_that_is_no_object_is_named));
}
