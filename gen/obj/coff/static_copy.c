#include "obj/coff/static_copy.h"

#include "obj/coff/module.h"

// A COMDAT, since each object that has a copy of an inline function brings a pointer to it.
static void add_pointer(Module *module, uint32_t symbol)
{
    const char *name = text_concat(module->arena, "__imp_", module->symbols.items[symbol].name);
    uint32_t section = module_add_section(module, text_concat(module->arena, ".rdata$", name),
                                          MODULE_CONSTANTS | COFF_COMDAT);
    module->sections.items[section].selection = COFF_SELECT_ANY;
    module_label(module, section, name);
    module_emit_address(module, section, COFF_ADDR64, symbol, 0);
}

static bool is_defined(const Module *module, const ModuleSymbol *symbol)
{
    if (symbol->storage == COFF_WEAK_EXTERNAL)
        symbol = &module->symbols.items[symbol->fallback];
    return symbol->section ? symbol->section != MODULE_ABSOLUTE : symbol->value != 0;
}

bool static_copy_make(Arena *arena, const char *path, Bytes *object, const Map *names, Diags *diags)
{
    Module module;
    // Bitcode is left to lld, which makes such pointers itself.
    if (!coff_detect(*object))
        return true;
    if (!module_read(arena, path, *object, &module, diags))
        return false;
    size_t count = module.symbols.count;
    for (uint32_t i = 0; i < count; i++) {
        ModuleSymbol *symbol = &module.symbols.items[i];
        symbol->is_pinned =
            symbol->storage == COFF_EXTERNAL || symbol->storage == COFF_WEAK_EXTERNAL;
        if (symbol->is_pinned && is_defined(&module, symbol) && map_get(names, symbol->name))
            add_pointer(&module, i);
    }
    Strings kept = {0};
    EACH (directive, module.directives)
        if (!text_equal(directive.name, "export"))
            vec_push(arena, &kept, directive.text);
    if (module.symbols.count == count && kept.count == module.directives.count)
        return true;
    module_add_directives(&module, kept);
    Buffer copy = {.arena = arena};
    module_write(&copy, &module);
    *object = buffer_bytes(&copy);
    return true;
}
