#include <cstdio>

#include "x.h"

int core_count(int count) { return fill(count); }
void core_note(const char *event) { std::printf("%s ", event); }
