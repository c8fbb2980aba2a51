#include "obj/elf/linker_script.h"

#include "obj/elf/script_lexer.h"
#include "obj/extent.h"

static void read_names(ScriptLexer *lexer, Strings *names)
{
    script_lexer_expect(lexer, "(");
    for (size_t depth = 1; depth && !lexer->failed;) {
        if (script_lexer_accept(lexer, ")"))
            depth--;
        else if (script_lexer_accept(lexer, "AS_NEEDED"))
            depth += script_lexer_expect(lexer, "(");
        else if (script_lexer_at_word(lexer))
            vec_push(lexer->arena, names, script_lexer_take(lexer).text);
        else if (!script_lexer_accept(lexer, ",") && !script_lexer_accept(lexer, "=")) // sysroot
            script_lexer_fail(lexer, "a file name or ')'");
    }
}

static void read_search_folder(ScriptLexer *lexer, LinkerScript *script)
{
    script_lexer_expect(lexer, "(");
    const char *sysroot = script_lexer_accept(lexer, "=") ? "=" : "";
    const char *folder = text_concat(lexer->arena, sysroot, script_lexer_take(lexer).text);
    vec_push(lexer->arena, &script->search_folders, folder);
    script_lexer_expect(lexer, ")");
}

static void read_versions(ScriptLexer *lexer, LinkerScript *script)
{
    const char *start = lexer->at; // just past the `{`
    script_lexer_expect(lexer, "{");
    for (size_t depth = 1; depth && !lexer->failed; script_lexer_take(lexer)) {
        if (script_lexer_at_end(lexer))
            script_lexer_fail(lexer, "'}'");
        depth += text_equal(lexer->token.text, "{");
        if (text_equal(lexer->token.text, "}") && !--depth)
            vec_push(lexer->arena, &script->versions,
                     text_slice(lexer->arena, start, (size_t)(lexer->at - 1 - start)));
    }
}

// Until an INSERT says otherwise, what follows the last mention of .bss is last.
static void note_section(const char *word, ScriptSections *sections)
{
    Arena scratch = {0};
    const char *name = text_until(&scratch, word, ":*");
    GpuSection gpu = gpu_section_named(name);
    if (gpu != GPU_SECTION_COUNT) {
        sections->named |= 1u << gpu;
        sections->last |= 1u << gpu;
    } else if (text_equal(name, ".bss")) {
        sections->last = 0;
        sections->replaces_layout = true;
    }
    arena_free(&scratch);
}

static void read_insert(ScriptLexer *lexer, ScriptSections *sections)
{
    Strings ends = text_equal(script_lexer_take(lexer).text, "AFTER")
                       ? STRINGS(".bss", ".lbss", ".ldata", ".lrodata", ".comment")
                       : STRINGS(".lbss", ".comment");
    if (!strings_contain(ends, script_lexer_take(lexer).text))
        sections->last = 0;
    sections->replaces_layout = false;
}

// Passes over a command of no interest, but for the symbols that it assigns at any depth, and the
// sections that it places.
static void skip_command(ScriptLexer *lexer, LinkerScript *script)
{
    size_t depth = 0;
    for (bool first = true; !lexer->failed; first = false) {
        bool is_word = script_lexer_at_word(lexer);
        if (script_lexer_at_end(lexer) || (first && !is_word)) {
            script_lexer_fail(lexer, depth ? "a closing bracket" : "a linker script command");
            return;
        }
        const char *text = script_lexer_take(lexer).text;
        if (is_word && depth)
            note_section(text, &script->sections);
        if (is_word && script_lexer_accept(lexer, "=")) {
            vec_push(lexer->arena, &script->defined, text);
            while (!depth && !script_lexer_at_end(lexer) && !text_equal(lexer->token.text, ";"))
                script_lexer_take(lexer);
            if (!depth)
                return;
        } else if (!is_word && strchr("({", *text)) {
            depth++;
        } else if (!is_word && strchr(")}", *text) && depth && !--depth) {
            return;
        } else if (first && !strchr("({", *lexer->token.text)) {
            script_lexer_fail(lexer, "the '(' of a linker script command");
        }
    }
}

bool linker_script_parse(Arena *arena, const char *path, Bytes text, LinkerScript *script,
                         Diags *diags)
{
    ScriptLexer lexer = script_lexer_open(arena, path, text, "(){},;=", diags);
    while (!script_lexer_at_end(&lexer)) {
        script->lays_out |= text_equal(lexer.token.text, "SECTIONS");
        if (script_lexer_accept(&lexer, "INPUT") || script_lexer_accept(&lexer, "GROUP"))
            read_names(&lexer, &script->inputs);
        else if (script_lexer_accept(&lexer, "EXTERN"))
            read_names(&lexer, &script->required);
        else if (script_lexer_accept(&lexer, "VERSION"))
            read_versions(&lexer, script);
        else if (script_lexer_accept(&lexer, "SEARCH_DIR"))
            read_search_folder(&lexer, script);
        else if (script_lexer_accept(&lexer, "INCLUDE"))
            vec_push(arena, &script->inputs, script_lexer_take(&lexer).text);
        else if (script_lexer_accept(&lexer, "INSERT"))
            read_insert(&lexer, &script->sections);
        else if (!script_lexer_accept(&lexer, ";"))
            skip_command(&lexer, script);
    }
    return !lexer.failed;
}
