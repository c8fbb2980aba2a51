// A script is a list of nodes:
//
//     V2 { global: open_*; extern "C++" { db::*; "db::close(int)"; }; local: *; } V1;
//
// As in GNU ld, the most exact rule decides: a literal name, then a pattern, then a lone `*`.
// Between equals, global wins; then the first literal, or the last pattern.
#include "obj/elf/version_script.h"

#include <fnmatch.h>

#include "base/file.h"
#include "obj/demangle.h"
#include "obj/elf/script_lexer.h"

// The rule that prevails. Either may be NULL.
static const VersionRule *stronger(const VersionRule *earlier, const VersionRule *later)
{
    if (!earlier || !later)
        return earlier ? earlier : later;
    if (earlier->rank != later->rank)
        return earlier->rank > later->rank ? earlier : later;
    if (earlier->is_local != later->is_local)
        return earlier->is_local ? later : earlier;
    return earlier->rank == RULE_LITERAL ? earlier : later;
}

static const char *spelling(const ScriptLexer *lexer, ScriptToken token)
{
    return token.quoted ? text_format(lexer->arena, "\"%s\"", token.text) : token.text;
}

static void add_rule(Arena *arena, VersionScript *script, VersionRule given, bool is_quoted)
{
    VersionRule *rule = NEW(arena, VersionRule);
    *rule = given;
    vec_push(arena, &vec_last(script->nodes).rules, rule);
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a token always has text
    if (is_quoted || !strpbrk(rule->text, "*?[\\")) {
        rule->rank = RULE_LITERAL;
        void **slot = map_slot(arena, &script->literals[rule->is_readable], rule->text);
        *slot = (void *)stronger(*slot, rule);
    } else {
        rule->rank = text_equal(rule->text, "*") ? RULE_ALL : RULE_PATTERN;
        vec_push(arena, &script->patterns, rule);
    }
}

void version_script_add_rule(Arena *arena, VersionScript *script, const char *text, bool is_local)
{
    if (!script->nodes.count)
        vec_push(arena, &script->nodes, (VersionNode){.name = ""});
    add_rule(arena, script, (VersionRule){text, text, .is_local = is_local}, false);
}

static void read_name(ScriptLexer *lexer, ScriptToken token, VersionRule rule,
                      VersionScript *script)
{
    rule.text = token.text;
    rule.spelling = spelling(lexer, token);
    add_rule(lexer->arena, script, rule, token.quoted);
    if (!text_equal(lexer->token.text, "}"))
        script_lexer_expect(lexer, ";");
}

static ScriptToken take_word(ScriptLexer *lexer)
{
    if (!script_lexer_at_word(lexer))
        script_lexer_fail(lexer, "a name or '}'");
    return script_lexer_take(lexer);
}

static void read_extern(ScriptLexer *lexer, VersionRule context, VersionScript *script)
{
    context.language = script_lexer_take(lexer).text;
    context.is_readable = strcasecmp(context.language, "C++") == 0;
    script->has_readable |= context.is_readable;
    script_lexer_expect(lexer, "{");
    while (!lexer->failed && !script_lexer_accept(lexer, "}"))
        read_name(lexer, take_word(lexer), context, script);
    script_lexer_accept(lexer, ";");
}

static void read_node(ScriptLexer *lexer, VersionScript *script)
{
    ScriptToken name = script_lexer_at_word(lexer) ? script_lexer_take(lexer) : (ScriptToken){0};
    VersionRule context = {.version = name.text};
    vec_push(lexer->arena, &script->nodes,
             (VersionNode){.name = name.text ? spelling(lexer, name) : ""});
    script_lexer_expect(lexer, "{");
    while (!lexer->failed && !script_lexer_accept(lexer, "}")) {
        ScriptToken word = take_word(lexer);
        if (text_equal(word.text, "global") && script_lexer_accept(lexer, ":"))
            context.is_local = false;
        else if (text_equal(word.text, "local") && script_lexer_accept(lexer, ":"))
            context.is_local = true;
        else if (text_equal(word.text, "extern") && lexer->token.quoted)
            read_extern(lexer, context, script);
        else
            read_name(lexer, word, context, script);
    }
    while (script_lexer_at_word(lexer))
        vec_push(lexer->arena, &vec_last(script->nodes).parents,
                 spelling(lexer, script_lexer_take(lexer)));
    script_lexer_expect(lexer, ";");
}

bool version_script_add_text(Arena *arena, const char *path, Bytes text, VersionScript *script,
                             Diags *diags)
{
    ScriptLexer lexer = script_lexer_open(arena, path, text, "{};:", diags);
    while (!script_lexer_at_end(&lexer))
        read_node(&lexer, script);
    return !lexer.failed;
}

bool version_script_add(Arena *arena, const char *path, VersionScript *script, Diags *diags)
{
    size_t size;
    const char *text = file_read_text(arena, path, &size, diags);
    return text && version_script_add_text(arena, path, (Bytes){(const uint8_t *)text, size},
                                           script, diags);
}

const VersionScript *version_script_read(Arena *arena, const char *path, Diags *diags)
{
    VersionScript *script = NEW(arena, VersionScript);
    return version_script_add(arena, path, script, diags) ? script : NULL;
}

static const VersionRule *deciding_rule(const VersionScript *script, const char *name)
{
    Arena scratch = {0};
    const char *readable = script->has_readable ? demangle(&scratch, name) : name;
    const VersionRule *best =
        stronger(map_get(&script->literals[0], name), map_get(&script->literals[1], readable));
    EACH (rule, script->patterns)
        if (stronger(best, rule) == rule &&
            fnmatch(rule->text, rule->is_readable ? readable : name, 0) == 0)
            best = rule;
    arena_free(&scratch);
    return best;
}

bool version_script_hides(const VersionScript *script, const char *name)
{
    const VersionRule *rule = deciding_rule(script, name);
    return rule && rule->is_local;
}

const char *version_script_version(const VersionScript *script, const char *name)
{
    const VersionRule *rule = deciding_rule(script, name);
    return rule && !rule->is_local ? rule->version : NULL;
}
