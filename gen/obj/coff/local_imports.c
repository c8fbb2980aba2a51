#include "obj/coff/local_imports.h"

#include "obj/coff/module.h"

bool local_imports_bind(Arena *arena, const char *path, Bytes *object, const Map *names,
                        Diags *diags)
{
    Module module;
    // Bitcode is left to lld, which makes such pointers itself.
    if (!coff_detect(*object))
        return true;
    if (!module_read(arena, path, *object, &module, diags))
        return false;
    uint32_t pointers = 0;
    for (size_t i = 0, count = module.symbols.count; i < count; i++) {
        ModuleSymbol *symbol = &module.symbols.items[i];
        const char *name =
            symbol->name && !symbol->section ? text_after(symbol->name, "__imp_") : NULL;
        if (!name || !map_get(names, name))
            continue;
        pointers = pointers ? pointers : module_add_section(&module, ".rdata", MODULE_CONSTANTS);
        module.symbols.items[i] =
            (ModuleSymbol){text_concat(arena, "__imp_", name), pointers,
                           module.sections.items[pointers].size, .storage = COFF_STATIC};
        module_emit_address(&module, pointers, COFF_ADDR64, module_refer(&module, name), 0);
    }
    Buffer copy = {.arena = arena};
    if (pointers) {
        module_write(&copy, &module);
        *object = buffer_bytes(&copy);
    }
    return true;
}
