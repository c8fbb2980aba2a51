#include "split/elf/version_map.h"

#include "base/map.h"

typedef struct {
    Buffer global, local;
} NodeText;

static void add_name(Buffer *list, const char *name)
{
    buffer_printf(list, "    \"%s\";\n", name);
}

// lld refuses a script that names a symbol which is not there, but not a pattern that matches none.
static void add_pattern(Buffer *list, const char *name)
{
    int last = (int)strlen(name) - 1;
    buffer_printf(list, "    %.*s[%s];\n", last, name, name + last);
}

static void add_list(Buffer *out, const char *heading, Buffer *list)
{
    if (list->size)
        buffer_printf(out, "  %s:\n%s", heading, buffer_text(list));
}

void version_map_write(Buffer *out, const ElfInterface *interface, Strings made, LinkerKind linker)
{
    Arena scratch = {0};
    Strings versions = interface->versions.count ? interface->versions : STRINGS("");
    NodeText *nodes = NEW_ARRAY(&scratch, NodeText, versions.count);
    Map node_of = {0}, is_made = {0}, is_exported = {0};
    for (size_t i = 0; i < versions.count; i++) {
        nodes[i] = (NodeText){{.arena = &scratch}, {.arena = &scratch}};
        map_put(&scratch, &node_of, versions.items[i], &nodes[i]);
    }
    EACH (name, made)
        map_add(&scratch, &is_made, name);
    EACH_REF (symbol, interface->symbols) {
        NodeText *node = symbol->version ? map_get(&node_of, symbol->version) : NULL;
        bool is_pattern = symbol->storage && map_get(&is_made, symbol->name);
        if (is_pattern)
            map_add(&scratch, &is_exported, symbol->name);
        if (node && is_pattern)
            add_pattern(&node->global, symbol->name);
        else if (node)
            add_name(&node->global, symbol->name);
    }
    // GNU ld needs no pattern to hide a name, and would try each one on every symbol.
    EACH (name, made)
        if (!map_get(&is_exported, name))
            (linker == LINKER_BFD ? add_name : add_pattern)(&nodes[0].local, name);
    for (size_t i = 0; i < versions.count && (interface->versions.count || nodes[0].local.size);
         i++) {
        buffer_printf(out, "%s {\n", versions.items[i]);
        add_list(out, "global", &nodes[i].global);
        add_list(out, "local", &nodes[i].local);
        buffer_add(out, "};\n");
    }
    arena_free(&scratch);
}
