// A linker takes one script, and in it a literal name beats any pattern. So to hide `helper` under
//
//     V1 { global: *; helper; };
//
// it is enough to name it as local, and to drop the literal that says otherwise:
//
//     V1 { global: cleave_anchor_*; *; local: helper; };
#include "emit/exports/elf_script.h"

#include <ctype.h>

#include "base/map.h"
#include "obj/demangle.h"
#include "obj/elf/script_lexer.h"
#include "obj/elf/version_script.h"

static void add_literal(Buffer *out, const char *name)
{
    bool is_plain = !isdigit((unsigned char)*name) &&
                    !strings_contain(STRINGS("global", "local", "extern"), name);
    for (const char *c = name; *c; c++)
        is_plain &= text_is_word_character(*c);
    buffer_printf(out, is_plain ? "    %s;\n" : "    \"%s\";\n", name);
}

void elf_script_print(Buffer *out, Strings exported)
{
    buffer_add(out, "{\n  global:\n    " ANCHOR_PATTERN ";\n");
    EACH (name, exported)
        add_literal(out, name);
    buffer_add(out, "  local:\n    *;\n};\n");
}

typedef struct {
    ScriptLexer lexer;
    Map hidden; // both mangled and demangled
} Amender;

static const char *spelling(Arena *arena, Token token)
{
    return token.quoted ? text_format(arena, "\"%s\"", token.text) : token.text;
}

// Copies one name or pattern, with the `;` after it if there is one.
static void copy_entry(Amender *amender, Token entry, Buffer *scope)
{
    script_lexer_accept(&amender->lexer, ";");
    if (!map_get(&amender->hidden, entry.text) || (!entry.quoted && strpbrk(entry.text, "*?[")))
        buffer_printf(scope, "    %s;\n", spelling(scope->arena, entry));
}

static void copy_extern(Amender *amender, Buffer *scope)
{
    ScriptLexer *lexer = &amender->lexer;
    Buffer block = {.arena = scope->arena};
    Token language = script_lexer_take(lexer);
    script_lexer_accept(lexer, "{");
    while (!script_lexer_accept(lexer, "}"))
        copy_entry(amender, script_lexer_take(lexer), &block);
    script_lexer_accept(lexer, ";");
    if (block.size)
        buffer_printf(scope, "    extern \"%s\" {\n%s    };\n", language.text, buffer_text(&block));
}

// `global` and `local` hold what the node gains.
static void copy_node(Amender *amender, Buffer *global, Buffer *local, Buffer *out)
{
    ScriptLexer *lexer = &amender->lexer;
    while (!script_lexer_accept(lexer, "{"))
        buffer_printf(out, "%s ", spelling(out->arena, script_lexer_take(lexer)));
    Buffer *scope = global;
    while (!script_lexer_accept(lexer, "}")) {
        Token word = script_lexer_take(lexer);
        if (script_lexer_accept(lexer, ":"))
            scope = text_equal(word.text, "local") ? local : global;
        else if (text_equal(word.text, "extern") && lexer->token.quoted)
            copy_extern(amender, scope);
        else
            copy_entry(amender, word, scope);
    }
    buffer_printf(out, "{\n%s%s%s%s}", global->size ? "  global:\n" : "", buffer_text(global),
                  local->size ? "  local:\n" : "", buffer_text(local));
    while (!script_lexer_accept(lexer, ";"))
        buffer_printf(out, " %s", spelling(out->arena, script_lexer_take(lexer)));
    buffer_add(out, ";\n");
    global->size = local->size = 0;
}

bool elf_script_amend(Buffer *out, const char *path, Bytes text, Strings hidden, Diags *diags)
{
    // From here on the script is known to be well formed.
    Arena *arena = out->arena;
    if (!version_script_parse(arena, path, text, diags))
        return false;
    Amender amender = {.lexer = script_lexer_open(arena, path, text, "{};:", diags)};
    if (script_lexer_at_end(&amender.lexer))
        amender.lexer =
            script_lexer_open(arena, path, (Bytes){(const uint8_t *)"{};", 3}, "{};:", diags);

    Buffer global = {.arena = arena}, local = {.arena = arena};
    buffer_add(&global, "    " ANCHOR_PATTERN ";\n");
    EACH (name, hidden) {
        add_literal(&local, name);
        map_add(arena, &amender.hidden, name);
        map_add(arena, &amender.hidden, demangle(arena, name));
    }
    while (!script_lexer_at_end(&amender.lexer))
        copy_node(&amender, &global, &local, out);
    return true;
}
