#include "base/terminal.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

#define ERASE_LINE "\r\033[K"

static const double FIRST_DRAW_DELAY = 0.5, REDRAW_DELAY = 0.1;

static bool is_terminal(FILE *stream)
{
    return isatty(fileno(stream)) && !text_equal(getenv("TERM"), "dumb");
}

Palette terminal_palette(FILE *stream)
{
    const char *never = getenv("NO_COLOR"), *force = getenv("CLICOLOR_FORCE");
    bool forced = force && *force && !text_equal(force, "0");
    if ((never && *never) || !(forced || is_terminal(stream)))
        return (Palette){"", "", "", "", ""};
    return (Palette){"\033[1;31m", "\033[1;35m", "\033[1;36m", "\033[1m", "\033[0m"};
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

Progress progress_start(const char *label)
{
    return (Progress){.label = label,
                      .next_draw = is_terminal(stderr) ? now() + FIRST_DRAW_DELAY : 0};
}

void progress_update(Progress *progress, size_t done, size_t total)
{
    if (progress->next_draw == 0 || now() < progress->next_draw)
        return;
    fprintf(stderr, ERASE_LINE "[%zu/%zu] %s", done, total, progress->label);
    progress->next_draw = now() + REDRAW_DELAY;
    progress->drawn = true;
}

void progress_finish(Progress *progress)
{
    if (progress->drawn)
        fputs(ERASE_LINE, stderr);
    progress->drawn = false;
}
