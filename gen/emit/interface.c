#include "emit/interface.h"

#include <inttypes.h>

#include "base/map.h"
#include "base/path.h"

// A program exports a name only if some library on its link line defines or needs it. An import
// that is bound to a version or a library has its definition already.
static bool concerns_dependents(const Symbol *symbol, bool may_be_unresolved)
{
    return (symbol->flags & SYMBOL_DEFINED) ||
           (!symbol->version && !symbol->library &&
            (may_be_unresolved || symbol->binding == BINDING_WEAK));
}

void interface_write(Buffer *out, const Object *library, bool may_be_unresolved)
{
    Strings lines = {0};
    EACH_REF (symbol, library->symbols) {
        if (!concerns_dependents(symbol, may_be_unresolved))
            continue;
        vec_push(out->arena, &lines,
                 text_format(out->arena, "%s %s %d %u %" PRIu64 "\n", symbol->name,
                             symbol->version ? symbol->version : "-", (int)symbol->kind,
                             symbol->flags & (SYMBOL_DEFINED | SYMBOL_OLD_VERSION),
                             symbol->kind == SYMBOL_FUNCTION ? 0 : symbol->size));
    }
    strings_sort_unique(&lines);
    buffer_printf(out, "%s\n", library->soname ? library->soname : "");
    EACH (line, lines)
        buffer_add(out, line);
}

size_t interface_write_forwarders(Buffer *out, const char *name, Objects libraries)
{
    buffer_printf(out, "LIBRARY \"%s\"\nEXPORTS\n", name);
    size_t empty_size = out->size;
    Map seen = {0}; // an inline function may be exported by several parts
    EACH_REF (library, libraries) {
        const char *file = path_base(library->path);
        int stem = (int)(strlen(file) - (text_ends(file, ".dll") ? strlen(".dll") : 0));
        EACH_REF (symbol, library->symbols)
            if (symbol->flags & SYMBOL_DEFINED && map_add(out->arena, &seen, symbol->name))
                buffer_printf(out, "  \"%s\" = \"%.*s.%s\"%s\n", symbol->name, stem, file,
                              symbol->name, symbol->kind == SYMBOL_DATA ? " DATA" : "");
    }
    if (seen.count > DLL_EXPORT_LIMIT)
        out->size = empty_size;
    return seen.count;
}
