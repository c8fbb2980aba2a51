#include "words.h"

const char *greet_salutation(void)
{
    return "Hello";
}
