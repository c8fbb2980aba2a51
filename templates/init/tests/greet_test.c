#include <stdio.h>
#include <string.h>

#include "greet.h"

int main(void)
{
    char text[32];
    greet(text, sizeof text, "world");
    puts(text);
    return strcmp(text, "Hello, world!") == 0 ? 0 : 1;
}
