// A script is a list of nodes:
//
//     V2 { global: open_*; extern "C++" { db::*; "db::close(int)"; }; local: *; } V1;
//
// As in GNU ld, the most exact rule decides: a literal name, then a pattern, then a lone `*`.
// Between equals, global wins.
#include "obj/version_script.h"

#include <fnmatch.h>

#include "base/file.h"
#include "base/map.h"
#include "obj/demangle.h"
#include "obj/script_lexer.h"

typedef enum { MATCH_NONE, MATCH_ALL, MATCH_PATTERN, MATCH_LITERAL } Match;

typedef struct {
    Map literals;
    Strings patterns;
} Names;

typedef struct {
    Names mangled, readable;
    bool all;
} Scope;

struct VersionScript {
    Scope global, local;
    bool has_readable;
};

static void read_name(ScriptLexer *lexer, Token token, Scope *scope, Names *names)
{
    if (token.quoted || !strpbrk(token.text, "*?[\\"))
        map_add(lexer->arena, &names->literals, token.text);
    else if (text_equal(token.text, "*"))
        scope->all = true;
    else
        vec_push(lexer->arena, &names->patterns, token.text);
    if (!text_equal(lexer->token.text, "}"))
        script_lexer_expect(lexer, ";");
}

static Token take_word(ScriptLexer *lexer)
{
    if (!script_lexer_at_word(lexer))
        script_lexer_fail(lexer, "a name or '}'");
    return script_lexer_take(lexer);
}

static void read_extern(ScriptLexer *lexer, VersionScript *script, Scope *scope)
{
    bool is_cxx = strcasecmp(script_lexer_take(lexer).text, "C++") == 0;
    script->has_readable |= is_cxx;
    script_lexer_expect(lexer, "{");
    while (!lexer->failed && !script_lexer_accept(lexer, "}"))
        read_name(lexer, take_word(lexer), scope, is_cxx ? &scope->readable : &scope->mangled);
    script_lexer_accept(lexer, ";");
}

static void read_node(ScriptLexer *lexer, VersionScript *script)
{
    if (script_lexer_at_word(lexer))
        script_lexer_take(lexer);
    script_lexer_expect(lexer, "{");
    Scope *scope = &script->global;
    while (!lexer->failed && !script_lexer_accept(lexer, "}")) {
        Token word = take_word(lexer);
        if (text_equal(word.text, "global") && script_lexer_accept(lexer, ":"))
            scope = &script->global;
        else if (text_equal(word.text, "local") && script_lexer_accept(lexer, ":"))
            scope = &script->local;
        else if (text_equal(word.text, "extern") && lexer->token.quoted)
            read_extern(lexer, script, scope);
        else
            read_name(lexer, word, scope, &scope->mangled);
    }
    while (script_lexer_at_word(lexer)) // the versions that it inherits
        script_lexer_take(lexer);
    script_lexer_expect(lexer, ";");
}

const VersionScript *version_script_parse(Arena *arena, const char *path, Bytes text, Diags *diags)
{
    VersionScript *script = NEW(arena, VersionScript);
    ScriptLexer lexer = script_lexer_open(arena, path, text, "{};:", diags);
    while (!script_lexer_at_end(&lexer))
        read_node(&lexer, script);
    return lexer.failed ? NULL : script;
}

const VersionScript *version_script_read(Arena *arena, const char *path, Diags *diags)
{
    size_t size;
    const char *text = file_read_text(arena, path, &size, diags);
    if (!text)
        return NULL;
    return version_script_parse(arena, path, (Bytes){(const uint8_t *)text, size}, diags);
}

static bool any_pattern_matches(const Names *names, const char *name)
{
    EACH (pattern, names->patterns)
        if (fnmatch(pattern, name, 0) == 0)
            return true;
    return false;
}

static Match best_match(const Scope *scope, const char *mangled, const char *readable)
{
    if (map_get(&scope->mangled.literals, mangled) || map_get(&scope->readable.literals, readable))
        return MATCH_LITERAL;
    if (any_pattern_matches(&scope->mangled, mangled) ||
        any_pattern_matches(&scope->readable, readable))
        return MATCH_PATTERN;
    return scope->all ? MATCH_ALL : MATCH_NONE;
}

bool version_script_hides(const VersionScript *script, const char *name)
{
    Arena scratch = {0};
    const char *readable = script->has_readable ? demangle(&scratch, name) : name;
    bool hides =
        best_match(&script->local, name, readable) > best_match(&script->global, name, readable);
    arena_free(&scratch);
    return hides;
}
