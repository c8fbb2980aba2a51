#include "source/lexer.h"

#include "base/file.h"

static char peek(const Lexer *lexer, size_t ahead)
{
    if (lexer->at + ahead >= lexer->size)
        return '\0';
    return lexer->text[lexer->at + ahead];
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_word_char(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit(c) || c == '_' || c == '$' ||
           (c & 0x80);
}

// Steps over a backslash that joins two lines, if one is next.
static bool skip_splice(Lexer *lexer)
{
    if (peek(lexer, 0) != '\\')
        return false;
    size_t newline = peek(lexer, 1) == '\r' ? 2 : 1;
    if (peek(lexer, newline) != '\n')
        return false;
    lexer->at += newline + 1;
    return true;
}

static void skip_past(Lexer *lexer, const char *end, size_t length)
{
    const char *found = memmem(lexer->text + lexer->at, lexer->size - lexer->at, end, length);
    lexer->at = found ? (size_t)(found - lexer->text) + length : lexer->size;
}

static void skip_blanks(Lexer *lexer)
{
    if (lexer->at == 0)
        lexer->at = lexer_bom_size(lexer->text, lexer->size);
    while (lexer->at < lexer->size) {
        char c = lexer->text[lexer->at];
        if ((unsigned char)c <= ' ') {
            if (c == '\n')
                lexer->mid_line = lexer->in_directive = false;
            lexer->at++;
        } else if (c == '/' && peek(lexer, 1) == '*') {
            lexer->at += 2;
            skip_past(lexer, "*/", 2);
        } else if (c == '/' && peek(lexer, 1) == '/') {
            while (lexer->at < lexer->size && lexer->text[lexer->at] != '\n')
                lexer->at += !skip_splice(lexer);
        } else if (!skip_splice(lexer)) {
            return;
        }
    }
}

// An unclosed literal, such as the apostrophe in an #error, ends with its line.
static void skip_quoted(Lexer *lexer)
{
    char quote = lexer->text[lexer->at++];
    while (lexer->at < lexer->size && peek(lexer, 0) != '\n') {
        if (skip_splice(lexer))
            continue;
        char c = lexer->text[lexer->at++];
        if (c == quote)
            return;
        lexer->at += c == '\\' && lexer->at < lexer->size;
    }
}

static void skip_raw_string(Lexer *lexer)
{
    char closing[20] = ")";
    size_t length = 1;
    for (; length < sizeof closing - 1 && peek(lexer, length) != '('; length++)
        closing[length] = peek(lexer, length);
    if (peek(lexer, length) != '(') {
        skip_quoted(lexer);
        return;
    }
    lexer->at += length;
    closing[length] = '"';
    skip_past(lexer, closing, length + 1);
}

static TokenKind skip_token(Lexer *lexer)
{
    size_t start = lexer->at;
    char first = lexer->text[start];
    if (first == '"' || first == '\'') {
        skip_quoted(lexer);
        return TOKEN_LITERAL;
    }
    lexer->at++;
    if (!is_word_char(first))
        return TOKEN_SIGN;
    bool is_number = is_digit(first);
    while (is_word_char(peek(lexer, 0)) ||
           (is_number && peek(lexer, 0) == '\'' && is_word_char(peek(lexer, 1))))
        lexer->at++;
    if (peek(lexer, 0) == '"' && lexer->text[lexer->at - 1] == 'R' && lexer->at - start <= 3) {
        skip_raw_string(lexer);
        return TOKEN_LITERAL;
    }
    return is_number ? TOKEN_LITERAL : TOKEN_WORD;
}

Lexer lexer_open(Arena *arena, const char *path)
{
    size_t size = 0;
    const char *text = file_read(arena, path, &size, NULL);
    return text ? (Lexer){.text = text, .size = size} : (Lexer){.text = ""};
}

Token lexer_next(Lexer *lexer)
{
    skip_blanks(lexer);
    if (lexer->at >= lexer->size)
        return (Token){.text = "", .offset = lexer->size};
    Token token = {.text = lexer->text + lexer->at, .offset = lexer->at};
    token.opens_directive = *token.text == '#' && !lexer->mid_line;
    token.in_directive = lexer->in_directive |= token.opens_directive;
    lexer->mid_line = true;
    token.kind = skip_token(lexer);
    token.length = lexer->at - token.offset;
    return token;
}

Token lexer_next_code(Lexer *lexer)
{
    Token token = lexer_next(lexer);
    while (token.in_directive)
        token = lexer_next(lexer);
    return token;
}

const char *lexer_next_word(Lexer *lexer, Buffer *word)
{
    Token token = lexer_next_code(lexer);
    while (token.kind && token.kind != TOKEN_WORD)
        token = lexer_next_code(lexer);
    word->size = 0;
    buffer_add_bytes(word, token.text, token.length);
    return token.kind ? buffer_text(word) : NULL;
}

Token lexer_next_in_directive(Lexer *lexer)
{
    Lexer ahead = *lexer;
    Token token = lexer_next(&ahead);
    if (!token.in_directive || token.opens_directive)
        return (Token){.text = "", .offset = lexer->at};
    *lexer = ahead;
    return token;
}

void lexer_skip_group(Lexer *lexer, Token opening)
{
    const char *pair = strchr("()[]{}<>", *opening.text);
    for (size_t depth = 1; depth;) {
        Token token = lexer_next_code(lexer);
        if (token.kind == TOKEN_END)
            return;
        if (token.kind == TOKEN_SIGN && *token.text == pair[0])
            depth++;
        else if (token.kind == TOKEN_SIGN && *token.text == pair[1])
            depth--;
    }
}

Token lexer_find(Lexer *lexer, const char *signs)
{
    Token token = lexer_next_code(lexer);
    for (; token.kind && !token_is_sign(token, signs); token = lexer_next_code(lexer))
        if (token_is(token, "("))
            lexer_skip_group(lexer, token);
    return token;
}

const char *word_before(Arena *arena, const char *text, size_t end, const char *skipped)
{
    while (end && strchr(skipped, text[end - 1]))
        end--;
    size_t start = end;
    while (start && text_is_word_character(text[start - 1]))
        start--;
    return text_slice(arena, text + start, end - start);
}
