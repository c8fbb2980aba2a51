// The words of linker scripts and version scripts, which share comments and quoting.
#pragma once

#include "base/bytes.h"
#include "base/diag.h"

typedef struct {
    const char *text; // "" at the end of the file and after an error
    bool quoted;
} ScriptToken;

typedef struct {
    Arena *arena;
    Diags *diags;
    const char *punctuation; // characters that are tokens by themselves
    const char *at;
    Place place; // of `token`
    ScriptToken token;
    bool failed;
} ScriptLexer;

// Starts with the first token in `token`.
ScriptLexer script_lexer_open(Arena *arena, const char *path, Bytes text, const char *punctuation,
                              Diags *diags);

// Moves on, and returns the token that was current.
ScriptToken script_lexer_take(ScriptLexer *lexer);

bool script_lexer_at_end(const ScriptLexer *lexer);
bool script_lexer_at_word(const ScriptLexer *lexer);

// Moves on if the current token is `text`, unquoted. Returns whether it was.
bool script_lexer_accept(ScriptLexer *lexer, const char *text);

// The same, but it is an error if not.
bool script_lexer_expect(ScriptLexer *lexer, const char *text);

// Reports that `wanted` should be here, unless an error came before, and ends the input.
bool script_lexer_fail(ScriptLexer *lexer, const char *wanted);
