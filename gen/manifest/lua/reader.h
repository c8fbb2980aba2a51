// From the table that lua/manifest.lua returns to a Spec.
#pragma once

#include "manifest/lua/interpreter.h"

// Reads the table on top of the Lua stack.
Spec *reader_read(Interpreter *interpreter);
