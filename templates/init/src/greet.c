#include "greet.h"

#include <stdio.h>

#include "words.h"

int greet(char *out, size_t size, const char *name)
{
    return snprintf(out, size, "%s, %s!", greet_salutation(), name);
}
