// What {tool:NAME} stands for in a command: one word, which runs that executable.
//
// In a cross build a program needs the toolchain's runner. A command that starts with the tool gets
// the runner in front. Anywhere else, as in `./test.sh --with={tool:app}`, the word is a wrapper:
// a script that starts the runner. So a manifest's scripts need not know that the build is cross.
#pragma once

#include "base/output.h"
#include "model/model.h"

// The program that the command starts with, as `{tool:NAME}`; or NULL.
const Image *tool_leading(Arena *arena, const Model *model, Strings command);

// The word for `tool` in a command. `leader` is what tool_leading says of that command.
const char *tool_word(Arena *arena, const Model *model, const Image *tool, const Image *leader);

// The words that run a program with these arguments.
Strings tool_command(Arena *arena, const Model *model, const Image *program, Strings arguments);

void tool_write_wrappers(Batch *batch, const Model *model);
