#include "emit/interface.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/shell.h"
#include "graph/summary.h"
#include "manifest/layout.h"
#include "obj/cxx_name.h"

bool interface_has_import(const char *name, bool is_bound, bool is_weak, bool may_be_unresolved)
{
    // Start-up code asks for these, and they are bound only once something else needs libc.
    Strings of_libc = STRINGS("__cxa_atexit", "__cxa_finalize", "_dl_find_object", "dladdr",
                              "dlclose", "dlopen", "free", "malloc");
    return !is_bound && (is_weak ? !strings_contain(of_libc, name) : may_be_unresolved);
}

static bool concerns_dependents(const Symbol *symbol, bool may_be_unresolved)
{
    return (symbol->flags & SYMBOL_DEFINED) ||
           interface_has_import(symbol->name, symbol->version || symbol->library,
                                symbol->binding == BINDING_WEAK, may_be_unresolved);
}

static int compare_addresses(const void *left, const void *right)
{
    const DataExport *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

// A program that copies a variable has its other names lead to the copy too. GNU ld goes by which
// of them are weak.
static void add_aliases(Arena *arena, const Object *library, Strings *lines)
{
    VEC(DataExport) sorted = {0};
    vec_append(arena, &sorted, library->variables);
    vec_sort(&sorted, compare_addresses);
    for (size_t first = 0, end = 0; first < sorted.count; first = end) {
        Strings names = {0};
        for (; end < sorted.count && sorted.items[end].address == sorted.items[first].address;
             end++) {
            const Symbol *symbol = &library->symbols.items[sorted.items[end].symbol];
            vec_push(arena, &names,
                     text_format(arena, "%s %d", symbol->name, (int)symbol->binding));
        }
        strings_sort_unique(&names);
        if (names.count > 1)
            vec_push(arena, lines, text_concat(arena, strings_join(arena, names, " = "), "\n"));
    }
}

void interface_write(Buffer *out, const Object *library, bool may_be_unresolved)
{
    Strings lines = {0};
    EACH_REF (symbol, library->symbols) {
        if (!concerns_dependents(symbol, may_be_unresolved))
            continue;
        // A program may hold a copy of data, which must be as large, as aligned and as writable.
        unsigned flags = symbol->flags &
                         (SYMBOL_DEFINED | SYMBOL_OLD_VERSION | SYMBOL_WRITABLE | SYMBOL_PROTECTED);
        // The compiler's own tables move at each edit, and never need more alignment than they did.
        int alignment = cxx_name_role(symbol->name) == CXX_PLAIN ? symbol->alignment : 0;
        vec_push(out->arena, &lines,
                 text_format(out->arena, "%s %s %d %u %" PRIu64 " %d\n", symbol->name,
                             symbol->version ? symbol->version : "-", (int)symbol->kind, flags,
                             symbol->kind == SYMBOL_FUNCTION ? 0 : symbol->size, alignment));
    }
    add_aliases(out->arena, library, &lines);
    strings_sort_unique(&lines);
    buffer_printf(out, "%s\n", library->soname ? library->soname : "");
    EACH (line, lines)
        buffer_add(out, line);
}

// The loader splits a forwarder at its last dot, and adds `.dll` only to a DLL name with no dot. So
// the ending is spelt out, and an export whose name has a dot is forwarded by ordinal.
static void write_forwarder(Buffer *out, const Object *library, const Symbol *symbol)
{
    const char *target =
        strchr(symbol->name, '.') ? text_format(out->arena, "#%u", symbol->ordinal) : symbol->name;
    buffer_printf(out, "  \"%s\" = \"%s.%s\"%s\n", symbol->name, path_base(library->path), target,
                  symbol->kind == SYMBOL_DATA ? " DATA" : "");
}

size_t interface_write_forwarders(Buffer *out, const char *name, Objects libraries, Strings anchors)
{
    buffer_printf(out, "LIBRARY \"%s\"\nEXPORTS\n", name);
    Map seen = {0}; // an inline function may be exported by several parts
    vec_filter(
        &anchors, anchor,
        vec_any(libraries, library,
                vec_any(library.symbols, symbol,
                        (symbol.flags & SYMBOL_DEFINED) && text_equal(symbol.name, anchor))));
    size_t anchors_left = anchors.count;
    EACH_REF (library, libraries) {
        EACH_REF (symbol, library->symbols) {
            bool is_anchor = text_starts(symbol->name, ANCHOR_PREFIX);
            if (!(symbol->flags & SYMBOL_DEFINED) ||
                (is_anchor && !strings_contain(anchors, symbol->name)) ||
                !map_add(out->arena, &seen, symbol->name))
                continue;
            anchors_left -= is_anchor;
            if (is_anchor || seen.count + anchors_left <= DLL_EXPORT_LIMIT)
                write_forwarder(out, library, symbol);
        }
    }
    return seen.count;
}

bool interface_registers(Arena *arena, const char *out, Diags *diags)
{
    const char *list = file_read(arena, text_concat(arena, out, ".rsp"), NULL, diags);
    Strings paths = {0};
    shell_split(arena, list ? list : "", &paths);
    EACH (path, paths) {
        Objects objects = {0};
        if (text_ends(path, LAYOUT_LOAD_ENDING) ? file_stamp(path).size
                                                : !summary_read(arena, path, &objects, diags))
            return true;
        EACH_REF (object, objects)
            if (object_may_register(object))
                return true;
    }
    return false;
}
