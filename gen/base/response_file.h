// Response files: a word `@FILE` of a command stands for the words in that file.
#pragma once

#include "base/text.h"

// Appends the file's words. False, with none added, if `word` names no response file that can be
// read. `folder` is where the command runs.
bool response_file_read(Arena *arena, const char *folder, const char *word, Strings *words);

// The same for all of `words`, at any depth. What cannot be read stays a word, as for a compiler.
Strings response_files_expand(Arena *arena, const char *folder, Strings words);
