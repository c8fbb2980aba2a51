// Words as a POSIX shell, and a compiler's response file, read them.
#pragma once

#include "base/buffer.h"

// Appends `word`, quoted if it must be.
void shell_add_word(Buffer *out, const char *word);

// The words quoted and joined by spaces.
const char *shell_join(Arena *arena, Strings words);

// Appends the words of `text`, honouring quotes and backslashes but expanding nothing.
// False if a quote is left open.
bool shell_split(Arena *arena, const char *text, Strings *words);

typedef struct {
    Strings words;         // at least one; without redirections, or a keyword such as `then`
    const char *operators; // all that stands between it and the one before, as ` && (`
    bool needs_shell;      // it has a variable, a substitution, a wildcard or an open quote
} ShellCommand;

typedef VEC(ShellCommand) ShellCommands;

// The simple commands of a script such as `rm -f x.a && ar qc x.a a.o >/dev/null`.
ShellCommands shell_split_script(Arena *arena, const char *text);
