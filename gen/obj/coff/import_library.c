// The long form, as GNU tools write it, since only that lets one import bring in another. Linkers
// put the pieces of a DLL's tables in the order of the members' names: head, symbols, tail.
#include "obj/coff/import_library.h"

#include "obj/archive.h"
#include "obj/coff/module.h"

#define WORDS 0xc0300040u // data that is aligned to four bytes, with no gaps between descriptors

enum { POINTER_SIZE = 8 };

static uint32_t start_of(const Module *module, uint32_t section)
{
    return module->sections.items[section].symbol;
}

static void add_member(IndexedArchive *archive, const char *name, const Module *module)
{
    Buffer bytes = {.arena = module->arena};
    Strings defined = {0};
    module_write(&bytes, module);
    EACH_REF (symbol, module->symbols)
        if (symbol->section && symbol->storage == COFF_EXTERNAL)
            vec_push(module->arena, &defined, symbol->name);
    archive_add_indexed(archive, name, buffer_bytes(&bytes), defined);
}

static Module make_head(Arena *arena, const char *head, const char *tail, const char *anchor)
{
    Module module = module_make(arena);
    uint32_t descriptor = module_add_section(&module, ".idata$2", WORDS),
             addresses = module_add_section(&module, ".idata$5", MODULE_DATA),
             names = module_add_section(&module, ".idata$4", MODULE_DATA);
    module_label(&module, descriptor, head);
    module_emit_address(&module, descriptor, COFF_ADDR32NB, start_of(&module, names), 0);
    module_emit_number(&module, descriptor, 0, 8);
    module_emit_address(&module, descriptor, COFF_ADDR32NB, module_refer(&module, tail), 0);
    module_emit_address(&module, descriptor, COFF_ADDR32NB, start_of(&module, addresses), 0);
    if (anchor)
        module_emit_address(&module, module_add_section(&module, ".idata$7", WORDS), COFF_ADDR32NB,
                            module_refer(&module, text_concat(arena, "__imp_", anchor)), 0);
    return module;
}

static Module make_import(Arena *arena, const char *head, const DllImport *import)
{
    Module module = module_make(arena);
    uint32_t owner = module_add_section(&module, ".idata$7", WORDS),
             addresses = module_add_section(&module, ".idata$5", MODULE_DATA),
             names = module_add_section(&module, ".idata$4", MODULE_DATA),
             name = module_add_section(&module, ".idata$6", WORDS);
    uint32_t slot = module_label(&module, addresses, text_concat(arena, "__imp_", import->symbol));
    module_emit_address(&module, owner, COFF_ADDR32NB, module_refer(&module, head), 0);
    for (uint32_t table = addresses; table <= names; table++) {
        module_emit_address(&module, table, COFF_ADDR32NB, start_of(&module, name), 0);
        module_emit_number(&module, table, 0, POINTER_SIZE - 4);
    }
    module_emit_number(&module, name, 0, 2); // the hint
    module_emit(&module, name, import->name, strlen(import->name) + 1);
    if (!import->is_data) {
        uint32_t code = module_add_section(&module, ".text", MODULE_CODE);
        module_label(&module, code, import->symbol);
        module_emit_jump(&module, code, slot, 0);
    }
    return module;
}

static Module make_tail(Arena *arena, const char *tail, const char *file)
{
    Module module = module_make(arena);
    module_emit_number(&module, module_add_section(&module, ".idata$4", MODULE_DATA), 0,
                       POINTER_SIZE);
    module_emit_number(&module, module_add_section(&module, ".idata$5", MODULE_DATA), 0,
                       POINTER_SIZE);
    uint32_t name = module_add_section(&module, ".idata$7", WORDS);
    module_label(&module, name, tail);
    module_emit(&module, name, file, strlen(file) + 1);
    return module;
}

static void add_dll(IndexedArchive *archive, size_t number, const ImportedDll *dll,
                    const char *anchor)
{
    Arena scratch = {0};
    const char *head = text_concat(&scratch, "_head_", dll->file),
               *tail = text_concat(&scratch, dll->file, "_iname");
    Module module = make_head(&scratch, head, tail, anchor);
    add_member(archive, text_format(&scratch, "d%04zuh.o", number), &module);
    for (size_t i = 0; i < dll->imports.count; i++) {
        Arena own = {0};
        module = make_import(&own, head, &dll->imports.items[i]);
        add_member(archive, text_format(&own, "d%04zus%05zu.o", number, i), &module);
        arena_free(&own);
    }
    module = make_tail(&scratch, tail, dll->file);
    add_member(archive, text_format(&scratch, "d%04zut.o", number), &module);
    arena_free(&scratch);
}

void import_library_write(Buffer *out, ImportedDlls dlls, const char *anchor)
{
    Arena scratch = {0};
    IndexedArchive archive = archive_start_indexed(&scratch);
    for (size_t i = 0; i < dlls.count; i++)
        add_dll(&archive, i, &dlls.items[i], anchor);
    archive_write_indexed(out, &archive);
    arena_free(&scratch);
}
