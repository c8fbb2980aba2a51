// The reference for commands, written from the tables that drive the parser.
#pragma once

#include "cli/arguments.h"

void manual_write_man(Buffer *out);
void manual_write_markdown(Buffer *out);
void manual_write_completion(Buffer *out);
