#include "obj/elf/script_lexer.h"

#include <ctype.h>

static void stop(ScriptLexer *lexer)
{
    lexer->failed = true;
    lexer->at = "";
    lexer->token = (ScriptToken){.text = ""};
}

static void advance_to(ScriptLexer *lexer, const char *end)
{
    for (; lexer->at < end; lexer->at++)
        lexer->place.line += *lexer->at == '\n';
}

// Moves past `closer`, which ends the comment or string that starts here.
static bool skip_through(ScriptLexer *lexer, const char *closer, const char *what)
{
    const char *end = strstr(lexer->at + strlen(closer), closer);
    if (end) {
        advance_to(lexer, end + strlen(closer));
        return true;
    }
    stop(lexer);
    return diag_error(lexer->diags, lexer->place, "this %s is never closed", what);
}

static void skip_space(ScriptLexer *lexer)
{
    for (;;) {
        if (isspace((unsigned char)*lexer->at))
            advance_to(lexer, lexer->at + 1);
        else if (*lexer->at == '#')
            lexer->at += strcspn(lexer->at, "\n");
        else if (!text_starts(lexer->at, "/*") || !skip_through(lexer, "*/", "comment"))
            return;
    }
}

static size_t word_length(const ScriptLexer *lexer)
{
    const char *end = lexer->at;
    for (;;) {
        if (text_starts(end, "::"))
            end += 2;
        else if (strchr(lexer->punctuation, *end) || isspace((unsigned char)*end) || *end == '"' ||
                 *end == '#' || text_starts(end, "/*"))
            return (size_t)(end - lexer->at);
        else
            end++;
    }
}

ScriptToken script_lexer_take(ScriptLexer *lexer)
{
    ScriptToken taken = lexer->token;
    skip_space(lexer);
    const char *start = lexer->at;
    if (*start != '"') {
        size_t length = word_length(lexer);
        lexer->at += length || !*start ? length : 1;
        lexer->token =
            (ScriptToken){text_slice(lexer->arena, start, (size_t)(lexer->at - start)), false};
    } else if (skip_through(lexer, "\"", "string")) {
        size_t length = (size_t)(lexer->at - start) - 2;
        lexer->token = (ScriptToken){text_slice(lexer->arena, start + 1, length), true};
    }
    return taken;
}

ScriptLexer script_lexer_open(Arena *arena, const char *path, Bytes text, const char *punctuation,
                              Diags *diags)
{
    ScriptLexer lexer = {arena, diags, punctuation, .place = {path, 1}};
    lexer.at = text.size ? text_slice(arena, (const char *)text.data, text.size) : "";
    if (strlen(lexer.at) == text.size) {
        script_lexer_take(&lexer);
    } else {
        diag_error(diags, IN_FILE(path),
                   "this is neither a linker script nor a known binary format");
        stop(&lexer);
    }
    return lexer;
}

bool script_lexer_at_end(const ScriptLexer *lexer)
{
    return !lexer->token.quoted && !*lexer->token.text;
}

bool script_lexer_at_word(const ScriptLexer *lexer)
{
    const char *text = lexer->token.text;
    return lexer->token.quoted || !strchr(lexer->punctuation, *text) || text_starts(text, "::");
}

bool script_lexer_accept(ScriptLexer *lexer, const char *text)
{
    if (lexer->token.quoted || !text_equal(lexer->token.text, text))
        return false;
    script_lexer_take(lexer);
    return true;
}

bool script_lexer_expect(ScriptLexer *lexer, const char *text)
{
    return script_lexer_accept(lexer, text) ||
           script_lexer_fail(lexer, text_format(lexer->arena, "'%s'", text));
}

bool script_lexer_fail(ScriptLexer *lexer, const char *wanted)
{
    if (lexer->failed)
        return false;
    if (script_lexer_at_end(lexer))
        diag_error(lexer->diags, lexer->place, "expected %s before the end of the file", wanted);
    else
        diag_error(lexer->diags, lexer->place, "expected %s, not '%.60s'", wanted,
                   lexer->token.text);
    stop(lexer);
    return false;
}
