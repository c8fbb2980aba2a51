// The help, the manual page and completion. lua/manual.lua sets them, from the tables that drive
// the parser.
#pragma once

#include "cli/command.h"

// Prints one of the forms that lua/manual.lua names. "help" is for the invocation's command.
Status manual_print(const Invocation *invocation, const char *form);
