// Relocatable ELF objects.
#include "obj/elf.h"

// `.symver` leaves `name@VERSION` or `name@@VERSION` in an object's symbol table.
static void split_version(Arena *arena, Symbol *symbol)
{
    const char *at = strchr(symbol->name, '@');
    if (!at || at == symbol->name)
        return;
    symbol->version = at + strspn(at, "@");
    symbol->name = text_slice(arena, symbol->name, (size_t)(at - symbol->name));
    if (at[1] != '@' && symbol->flags & SYMBOL_DEFINED)
        symbol->flags |= SYMBOL_OLD_VERSION;
}

bool elf_read_object(const ElfFile *file)
{
    const Reading *reading = file->reading;
    ElfSymbols symbols = elf_symbols(file, SHT_SYMTAB);
    for (size_t i = 1; i < symbols.count; i++) {
        ElfSymbol symbol = elf_symbol(file, &symbols, i);
        Symbol described = elf_describe(file, &symbol);
        if (described.binding == BINDING_LOCAL)
            continue;
        split_version(reading->arena, &described);
        reading_add_symbol(reading, described);
    }
    return true;
}
