// Under -rdc, `__nv_relfatbin` holds one container for each source that was compiled:
//
//     container   u32 magic, u16 version, u16 header size, u64 size of the entries
//     entry       u16 kind, u16, u32 header size, u64 padded size, u32 compressed size, ...,
//                 u64 flags at 40, u64 full size at 56; then a cubin, which is ELF, or PTX
#include "obj/gpu/gpu.h"

#include <lz4.h>
#include <zstd.h>

#include "base/map.h"
#include "obj/elf/elf.h"

#define FATBIN_MAGIC 0xba55ed50
enum { KIND_CUBIN = 2, FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000 };
enum { CONTAINER_SIZE = 16, ENTRY_SIZE = 48, MOST_EXPANSION = 1000, MOST_BYTES = 1 << 30 };

static bool decompress(uint64_t flags, View packed, char *out, size_t size)
{
    if (flags & FLAG_ZSTD)
        return ZSTD_decompress(out, size, packed.data, packed.size) == size;
    return LZ4_decompress_safe((const char *)packed.data, out, (int)packed.size, (int)size) ==
           (int)size;
}

// Replaces `payload` by the cubin that it holds. False if it is in a form that we cannot read.
static bool unpack(const Reading *reading, View header, View *payload)
{
    uint64_t flags = view_u64(header, 40);
    if (flags & (FLAG_LZ4 | FLAG_ZSTD)) {
        View packed = view_slice(*payload, 0, view_u32(header, 16));
        uint64_t size = view_u64(header, 56);
        if (size > MOST_BYTES || size / MOST_EXPANSION > packed.size || packed.size > MOST_BYTES)
            return false;
        char *cubin = arena_chars(reading->scratch, size + 1);
        *payload = (View){(const uint8_t *)cubin, size, header.damaged};
        if (!decompress(flags, packed, cubin, size))
            return false;
    }
    return elf_detect(view_bytes(*payload));
}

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

static void read_container(const Reading *reading, View entries)
{
    Map listed[2] = {0}; // references and definitions: each architecture repeats them
    bool found = false;
    while (entries.size) {
        View header = view_slice(entries, 0, view_u32(entries, 4));
        View payload = view_slice(entries, header.size, view_u64(header, 8));
        if (header.size < ENTRY_SIZE) {
            reading_damaged(reading);
            return;
        }
        entries = view_from(entries, header.size + payload.size);
        if (view_u16(header, 0) == KIND_CUBIN && unpack(reading, header, &payload)) {
            read_cubin(reading, payload, listed);
            found = true;
        }
    }
    if (!found)
        reading->object->unread = "its device code is PTX or LTO only, or is compressed in a way "
                                  "that cannot be read here";
}

void gpu_read_fatbin(const Reading *reading, View section)
{
    while (section.size >= CONTAINER_SIZE && view_u32(section, 0) == FATBIN_MAGIC) {
        View entries = view_slice(view_from(section, CONTAINER_SIZE), 0, view_u64(section, 8));
        read_container(reading, entries);
        section = view_from(section, CONTAINER_SIZE + entries.size);
        while (section.size && !section.data[0])
            section = view_from(section, 1);
    }
}
