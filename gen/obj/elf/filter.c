#include "obj/elf/filter.h"

#include "obj/elf/elf.h"

static View bytes_of(const ElfFile *file, GElf_Word type)
{
    const ElfSection *section = elf_find_section(file, type);
    return elf_section_bytes(file, section ? (size_t)(section - file->sections.items) : 0);
}

static uint8_t *writable(const ElfFile *file, Buffer *library, View view)
{
    return (uint8_t *)library->data + (view.data - file->bytes.data);
}

// A loader goes through this index, while linkers and `nm` read the symbol table itself. It has a
// header, a Bloom filter, buckets, and a hash for each symbol. The lowest bit of a hash ends a
// bucket's chain, and tools count symbols by those bits, so they stay.
static void spoil_index(const ElfFile *file, Buffer *library, size_t word)
{
    enum { HASH = 4, BUCKET_COUNT = 0, FILTER_COUNT = 2 * HASH, HEADER_SIZE = 4 * HASH };
    View index = bytes_of(file, SHT_GNU_HASH);
    View filter = view_table(index, HEADER_SIZE, view_u32(index, FILTER_COUNT), word);
    View hashes = view_from(index, HEADER_SIZE + filter.size +
                                       (uint64_t)HASH * view_u32(index, BUCKET_COUNT));
    memset(writable(file, library, filter), 0, filter.size);
    for (size_t i = 0; i < view_count(hashes, HASH); i++)
        writable(file, library, hashes)[i * HASH + 1] ^= 1;
}

// gold shuffles them.
static void order_filtees(const ElfFile *file, Buffer *library, size_t word)
{
    View entries = bytes_of(file, SHT_DYNAMIC);
    size_t size = 2 * word, end = view_count(entries, size) * size, needed = 0;
    for (size_t at = 0; at < end; at += size) {
        if (view_number(entries, at, word) != DT_AUXILIARY)
            continue;
        while (needed < end && view_number(entries, needed, word) != DT_NEEDED)
            needed += size;
        if (needed < end)
            memcpy(writable(file, library, entries) + at + word, entries.data + needed + word,
                   word);
        needed += size;
    }
}

bool filter_finish(const char *path, Buffer *library, Diags *diags)
{
    Arena scratch = {0};
    ElfFile file;
    Bytes bytes = {(const uint8_t *)library->data, library->size};
    bool is_done = elf_open_alone(&scratch, path, bytes, &file, diags);
    if (is_done && elf_find_section(&file, SHT_HASH))
        is_done = diag_error(diags, IN_FILE(path), "the linker ignored --hash-style=gnu");
    if (is_done) {
        size_t word = gelf_fsize(file.handle, ELF_T_ADDR, 1, EV_CURRENT);
        spoil_index(&file, library, word);
        order_filtees(&file, library, word);
        is_done = elf_is_whole(&file);
    }
    arena_free(&scratch);
    return is_done;
}
