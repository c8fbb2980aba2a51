#include "base/terminal.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

bool terminal_is_attached(FILE *stream)
{
    return isatty(fileno(stream)) && !text_equal(getenv("TERM"), "dumb");
}

Palette terminal_palette(FILE *stream)
{
    const char *never = getenv("NO_COLOR"), *force = getenv("CLICOLOR_FORCE");
    bool forced = force && *force && !text_equal(force, "0");
    if ((never && *never) || !(forced || terminal_is_attached(stream)))
        return (Palette){"", "", "", "", ""};
    return (Palette){"\033[1;31m", "\033[1;35m", "\033[1;36m", "\033[1m", "\033[0m"};
}
