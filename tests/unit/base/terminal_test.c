#include "../unit.h"

#include <fcntl.h>

#include "base/terminal.h"

static bool has_colour(FILE *stream, const char *variable, const char *value)
{
    unsetenv("NO_COLOR"), unsetenv("CLICOLOR_FORCE"), unsetenv("TERM");
    setenv(variable, value, 1);
    return *terminal_palette(stream).error != '\0';
}

TEST(a_terminal_gets_colour_unless_it_is_refused)
{
    FILE *terminal = fdopen(posix_openpt(O_RDWR | O_NOCTTY), "w");
    assert_non_null(terminal);
    assert_true(has_colour(terminal, "TERM", "xterm"));
    assert_true(has_colour(terminal, "NO_COLOR", ""));
    assert_false(has_colour(terminal, "NO_COLOR", "1"));
    assert_false(has_colour(terminal, "TERM", "dumb"));
    fclose(terminal);
}

TEST(a_file_gets_colour_only_by_force)
{
    FILE *file = fopen("log", "w");
    assert_false(has_colour(file, "TERM", "xterm"));
    assert_false(has_colour(file, "CLICOLOR_FORCE", "0"));
    assert_true(has_colour(file, "CLICOLOR_FORCE", "1"));
    fclose(file);
}

int main(void)
{
    return RUN_CASES(CASE(a_terminal_gets_colour_unless_it_is_refused),
                     CASE(a_file_gets_colour_only_by_force));
}
