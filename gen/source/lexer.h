// Just enough of C's lexical rules to find words and punctuation outside comments and literals.
#pragma once

#include "base/buffer.h"

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_LITERAL, TOKEN_SIGN } TokenKind;

typedef struct {
    TokenKind kind; // a sign is always one character
    const char *text;
    size_t offset, length;
    bool opens_directive; // the `#` that starts one
    bool in_directive;    // that `#`, and all else on its logical line
} Token;

// Start with `Lexer lexer = {.text = text, .size = size, .at = offset};`
typedef struct {
    const char *text;
    size_t size, at;
    bool mid_line, in_directive;
} Lexer;

// A file that cannot be read has no tokens.
Lexer lexer_open(Arena *arena, const char *path);

Token lexer_next(Lexer *lexer);

// The next token outside any directive.
Token lexer_next_code(Lexer *lexer);

// The next identifier outside any directive, spelt in `word`. NULL at the end.
const char *lexer_next_word(Lexer *lexer, Buffer *word);

// The next token of the current directive. At its end, TOKEN_END, and the lexer stays put.
Token lexer_next_in_directive(Lexer *lexer);

// Having just read an opening bracket of any of the four kinds, goes past its partner.
void lexer_skip_group(Lexer *lexer, Token opening);

// The next token that is one of `signs`, outside any parentheses. TOKEN_END if there is none.
Token lexer_find(Lexer *lexer, const char *signs);

// The identifier that ends at `end`, or ahead of any `skipped` characters there; else "".
const char *word_before(Arena *arena, const char *text, size_t end, const char *skipped);

static inline bool token_is(Token token, const char *text)
{
    return token.length && *token.text == *text && strlen(text) == token.length &&
           memcmp(token.text, text, token.length) == 0;
}

static inline bool token_is_sign(Token token, const char *signs)
{
    return token.kind == TOKEN_SIGN && *token.text && strchr(signs, *token.text);
}

static inline size_t token_end(Token token)
{
    return token.offset + token.length;
}

static inline const char *token_copy(Arena *arena, Token token)
{
    return text_slice(arena, token.text, token.length);
}

// The size of the UTF-8 byte order mark that `text` starts with, or 0.
static inline size_t lexer_bom_size(const char *text, size_t size)
{
    return size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}
