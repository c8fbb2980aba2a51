// Finding places in Lua's text, which is not run.
#pragma once

#include <stddef.h>

// The length of the comment, string, name or sign that starts `text`, which is not empty. A blank
// counts as a sign.
size_t lua_token_length(const char *text);
