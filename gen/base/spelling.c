#include "base/spelling.h"

#include <ctype.h>

enum { LONGEST_WORD = 255 };

static bool alike(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

size_t spelling_distance(const char *a, const char *b, size_t limit)
{
    while (*a && alike(*a, *b))
        a++, b++;
    size_t height = strlen(a), width = strlen(b);
    if (width > LONGEST_WORD || height > width + limit || width > height + limit)
        return limit + 1;

    size_t rows[3][LONGEST_WORD + 1];
    for (size_t j = 0; j <= width; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= height; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        size_t best = row[0] = i;
        for (size_t j = 1; j <= width; j++) {
            row[j] =
                least(least(above[j], row[j - 1]) + 1, above[j - 1] + !alike(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                row[j] = least(row[j], two_above[j - 2] + 1);
            best = least(best, row[j]);
        }
        if (best > limit)
            return best;
    }
    return rows[height % 3][width];
}

const char *spelling_nearest(const char *typed, Strings candidates)
{
    const char *nearest = NULL;
    size_t limit = (strlen(typed) + 2) / 3;
    EACH (candidate, candidates) {
        size_t distance = spelling_distance(typed, candidate, limit);
        if (distance == 0)
            return candidate;
        if (distance <= limit) {
            nearest = candidate;
            limit = distance - 1;
        }
    }
    return nearest;
}
