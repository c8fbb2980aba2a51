#include "base/size.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

static const char PREFIXES[] = "KMGT";

bool size_parse(const char *text, uint64_t *bytes)
{
    char *unit;
    double amount = strtod(text, &unit);
    if (unit == text || unit != text + strspn(text, "0123456789."))
        return false;
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(PREFIXES, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        bool decimal = strcasecmp(++unit, "B") == 0;
        for (const char *step = PREFIXES; step <= prefix; step++)
            amount *= decimal ? 1000 : 1024;
        unit += strcasecmp(unit, "iB") == 0;
    }
    if ((*unit && strcasecmp(unit, "B") != 0) || amount >= 0x1p63)
        return false;
    *bytes = (uint64_t)llround(amount);
    return true;
}

const char *size_format(Arena *arena, uint64_t bytes)
{
    if (bytes < 1024)
        return text_format(arena, "%u B", (unsigned)bytes);
    double amount = (double)bytes / 1024;
    const char *prefix = PREFIXES;
    for (; round(amount * 10) >= 10240 && prefix[1]; prefix++)
        amount /= 1024;
    return text_format(arena, "%.1f %ciB", amount, *prefix);
}
