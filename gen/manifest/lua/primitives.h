// The module `host`, through which lua/ reaches the machine. lua/host.lua documents it.
#pragma once

#include "manifest/lua/interpreter.h"

void primitives_install(Interpreter *interpreter);
