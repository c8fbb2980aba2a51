#pragma once

#include "cli/command.h"

// The help for `command`, or the list of commands if it is NULL.
void help_write(Buffer *out, const Command *command);
