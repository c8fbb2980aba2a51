#include "emit/interface.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/shell.h"
#include "graph/summary.h"
#include "manifest/layout.h"

bool interface_has_import(const char *name, bool is_bound, bool is_weak, bool may_be_unresolved)
{
    // Start-up code asks for these, and they are bound only once something else needs libc.
    Strings of_libc = STRINGS("__cxa_finalize", "_dl_find_object", "dl_iterate_phdr", "dladdr",
                              "dlclose", "dlopen");
    return !is_bound && (is_weak ? !strings_contain(of_libc, name) : may_be_unresolved);
}

static bool concerns_dependents(const Symbol *symbol, bool may_be_unresolved)
{
    return (symbol->flags & SYMBOL_DEFINED) ||
           interface_has_import(symbol->name, symbol->version || symbol->library,
                                symbol->binding == BINDING_WEAK, may_be_unresolved);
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
        vec_push(out->arena, &lines,
                 text_format(out->arena, "%s %s %d %u %" PRIu64 " %d\n", symbol->name,
                             symbol->version ? symbol->version : "-", (int)symbol->kind, flags,
                             symbol->kind == SYMBOL_FUNCTION ? 0 : symbol->size,
                             symbol->alignment));
    }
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
