// A linker takes one script, and in it a literal name beats any pattern. So to hide `helper` under
//
//     V1 { global: *; helper; };
//
// it is enough to name it as local, and to drop the literal that says otherwise:
//
//     V1 { global: cleave_anchor_*; *; local: helper; };
#include "emit/exports/elf_script.h"

#include <ctype.h>

#include "obj/demangle.h"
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

// `global` and `local` hold what the node gains.
static void print_node(Buffer *out, const VersionNode *node, const Map *hidden, Buffer *global,
                       Buffer *local)
{
    EACH (rule, node->rules) {
        if (rule->rank == RULE_LITERAL && map_get(hidden, rule->text))
            continue;
        Buffer *scope = rule->is_local ? local : global;
        if (rule->language)
            buffer_printf(scope, "    extern \"%s\" { %s; };\n", rule->language, rule->spelling);
        else
            buffer_printf(scope, "    %s;\n", rule->spelling);
    }
    buffer_printf(out, "%s%s{\n%s%s%s%s}", node->name, *node->name ? " " : "",
                  global->size ? "  global:\n" : "", buffer_text(global),
                  local->size ? "  local:\n" : "", buffer_text(local));
    EACH (parent, node->parents)
        buffer_printf(out, " %s", parent);
    buffer_add(out, ";\n");
    global->size = local->size = 0;
}

bool elf_script_amend(Buffer *out, const char *path, Strings hidden, Diags *diags)
{
    Arena *arena = out->arena;
    const VersionScript *script = version_script_read(arena, path, diags);
    if (!script)
        return false;
    Map names = {0}; // both mangled and demangled
    Buffer global = {.arena = arena}, local = {.arena = arena};
    buffer_add(&global, "    " ANCHOR_PATTERN ";\n");
    EACH (name, hidden) {
        add_literal(&local, name);
        map_add(arena, &names, name);
        map_add(arena, &names, demangle(arena, name));
    }
    if (!script->nodes.count)
        print_node(out, &(VersionNode){.name = ""}, &names, &global, &local);
    EACH_REF (node, script->nodes)
        print_node(out, node, &names, &global, &local);
    return true;
}
