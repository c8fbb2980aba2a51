// Finding the type information whose address matters: what is thrown, caught or cast to. Every
// vtable refers to its class's, and that alone is harmless.
#pragma once

#include "obj/layout.h"

// Sets SYMBOL_USED_BY_CODE.
void type_use_mark(Layout *layout);
