// Under -rdc, `__nv_relfatbin` holds cubins that are still to be linked, and they have symbols.
#include "obj/gpu/gpu.h"

#include "base/map.h"
#include "obj/elf/elf.h"

// The device link and the driver supply these.
static bool is_device_runtime(const char *name)
{
    return strchr(".$", *name) || text_starts(name, "__") ||
           strings_contain(STRINGS("vprintf", "malloc", "free"), name);
}

static void read_cubin(const Reading *reading, View cubin, Map *listed)
{
    Reading inner = *reading;
    inner.options.borrows = false; // it may have been decompressed into scratch memory
    ElfFile file;
    if (!elf_open(&inner, cubin, &file))
        return;
    ElfSymbols symbols = elf_symbols(&file, SHT_SYMTAB);
    for (size_t i = 1; i < symbols.count; i++) {
        ElfSymbol entry = elf_symbol(&file, &symbols, i);
        Symbol symbol = elf_describe(&file, &entry);
        symbol.flags = (symbol.flags & SYMBOL_DEFINED) | SYMBOL_DEVICE;
        if (symbol.binding != BINDING_LOCAL && !is_device_runtime(symbol.name) &&
            map_add(reading->scratch, &listed[symbol.flags & SYMBOL_DEFINED], symbol.name))
            reading_add_symbol(reading, symbol);
    }
}

static void read_container(const Reading *reading, GpuCodes codes)
{
    Map listed[2] = {0}; // references and definitions: each architecture repeats them
    bool found = false;
    EACH_REF (code, codes) {
        if (code->kind != GPU_CUBIN)
            continue;
        Cubins *cubins = &reading->object->extent.cubins;
        cubins->stored += code->stored;
        cubins->full += code->full;
        cubins->largest = code->full > cubins->largest ? code->full : cubins->largest;
        Bytes cubin = gpu_code_unpack(reading->scratch, code, code->full);
        if (elf_detect(cubin)) {
            read_cubin(reading, view_of(cubin, reading->file.damaged), listed);
            found = true;
        }
    }
    if (!found)
        reading->object->unread = "its device code is PTX or LTO only, or is compressed in a way "
                                  "that cannot be read here";
}

void gpu_read_relocatable(const Reading *reading, View section)
{
    while (BYTES_START(view_bytes(section), FATBIN_MAGIC)) {
        GpuCodes codes = {0};
        uint64_t size = fatbin_read(reading->scratch, view_bytes(section), &codes);
        if (!size) {
            reading_damaged(reading);
            return;
        }
        read_container(reading, codes);
        section = view_from(section, size);
        while (section.size && !section.data[0])
            section = view_from(section, 1);
    }
}
