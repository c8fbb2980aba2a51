#include "obj/elf/filter.h"

#include <limits.h>

#include "obj/elf/editor.h"

static View bytes_of(const ElfFile *file, GElf_Word type)
{
    const ElfSection *section = elf_find_section(file, type);
    return elf_section_bytes(file, section ? (size_t)(section - file->sections.items) : 0);
}

static uint8_t *writable(const ElfFile *file, Buffer *library, View view)
{
    return (uint8_t *)library->data + (view.data - file->bytes.data);
}

static bool is_big_endian(const ElfFile *file)
{
    return file->header.e_ident[EI_DATA] == ELFDATA2MSB;
}

static uint64_t number_at(const ElfFile *file, View view, uint64_t offset, size_t size)
{
    return is_big_endian(file) ? view_big_endian(view, offset, size)
                               : view_number(view, offset, size);
}

static void add_to_bloom(const ElfFile *file, Buffer *library, View bloom, size_t word,
                         uint64_t shift, const char *name)
{
    size_t bits = word * CHAR_BIT;
    uint32_t hash = (uint32_t)elf_gnu_hash(name), hashes[] = {hash, hash >> shift % 32};
    uint8_t *bytes = writable(file, library, bloom) + hash / bits % view_count(bloom, word) * word;
    for (size_t i = 0; i < COUNT_OF(hashes); i++) {
        size_t byte = hashes[i] % bits / CHAR_BIT;
        bytes[is_big_endian(file) ? word - 1 - byte : byte] |=
            (uint8_t)(1u << hashes[i] % CHAR_BIT);
    }
}

// A loader takes any symbol that has a value, except for a call. Other tools go by its section.
static void disguise_as_import(const ElfFile *file, Buffer *library, size_t word, size_t index)
{
    bool is_wide = word == sizeof(uint64_t);
    size_t start = index * (is_wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
    // In both sizes of symbol, the type is followed by the visibility and then the section.
    const uint8_t fields[] = {GELF_ST_INFO(STB_WEAK, STT_OBJECT), STV_DEFAULT, SHN_UNDEF,
                              SHN_UNDEF};
    start += is_wide ? offsetof(Elf64_Sym, st_info) : offsetof(Elf32_Sym, st_info);
    View old = view_slice(bytes_of(file, SHT_DYNSYM), start, sizeof fields);
    memcpy(writable(file, library, old), fields, old.size);
}

// A loader goes through this index, while linkers and `nm` read the symbol table itself. It has a
// header, a Bloom filter, buckets, and a hash for each symbol. The lowest bit of a hash ends a
// bucket's chain, and tools count symbols by those bits, so they stay.
static void spoil_index(const ElfFile *file, Buffer *library, size_t word, const Map *trampolines)
{
    enum { HASH = 4, BUCKET_COUNT = 0, FIRST_SYMBOL = HASH, FILTER_COUNT = 2 * HASH };
    enum { SHIFT = 3 * HASH, HEADER_SIZE = 4 * HASH };
    View index = bytes_of(file, SHT_GNU_HASH);
    View bloom = view_table(index, HEADER_SIZE, number_at(file, index, FILTER_COUNT, HASH), word);
    View hashes = view_from(index, HEADER_SIZE + bloom.size +
                                       HASH * number_at(file, index, BUCKET_COUNT, HASH));
    ElfSymbols symbols = elf_symbols(file, SHT_DYNSYM);
    size_t first = number_at(file, index, FIRST_SYMBOL, HASH);
    uint64_t shift = number_at(file, index, SHIFT, HASH);
    memset(writable(file, library, bloom), 0, bloom.size);
    for (size_t i = 0; i < view_count(hashes, HASH) && first + i < symbols.count; i++) {
        const char *name = elf_symbol(file, &symbols, first + i).name;
        bool is_entry = text_starts(name, FILTER_ENTRY_PREFIX);
        if (bloom.size && (is_entry || map_get(trampolines, name)))
            add_to_bloom(file, library, bloom, word, shift, name);
        else
            writable(file, library, hashes)[i * HASH + 1] ^= 1;
        if (is_entry)
            disguise_as_import(file, library, word, first + i);
    }
}

// gold shuffles them, so they take their names from the needs. And they go first: where the filter
// heads glibc's list, as under ldd, they fall off it, and the needs then put them back.
static void order_filtees(const ElfFile *file, Buffer *library, size_t word)
{
    View entries = bytes_of(file, SHT_DYNAMIC);
    size_t size = 2 * word, end = view_count(entries, size) * size, needed = 0;
    Buffer filtees = {.arena = file->reading->scratch}, others = filtees;
    for (size_t at = 0; at < end; at += size) {
        if (number_at(file, entries, at, word) != DT_AUXILIARY) {
            buffer_add_bytes(&others, entries.data + at, size);
            continue;
        }
        while (needed < end && number_at(file, entries, needed, word) != DT_NEEDED)
            needed += size;
        buffer_add_bytes(&filtees, entries.data + at, word);
        buffer_add_bytes(&filtees, entries.data + (needed < end ? needed : at) + word, word);
        needed += size;
    }
    buffer_add_bytes(&filtees, others.data, others.size);
    if (filtees.size)
        memcpy(writable(file, library, entries), filtees.data, filtees.size);
}

// A debugger takes the first global variable of a name that it meets for the program's copy, and
// after dlopen it meets the filter first. It reads this table, which no linker or loader does.
static void localize_variables(const ElfFile *file, Buffer *library)
{
    const ElfSection *table = elf_find_section(file, SHT_SYMTAB);
    if (!table || !elf_editor_accepts(file))
        return;
    View entries = bytes_of(file, SHT_SYMTAB);
    Buffer locals = {.arena = file->reading->scratch}, globals = locals;
    for (size_t i = 0; i < view_count(entries, sizeof(Elf64_Sym)); i++) {
        Elf64_Sym symbol;
        memcpy(&symbol, entries.data + i * sizeof symbol, sizeof symbol);
        int type = ELF64_ST_TYPE(symbol.st_info);
        bool is_local = i < table->header.sh_info ||
                        (symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS &&
                         (type == STT_OBJECT || type == STT_TLS));
        symbol.st_info = is_local ? ELF64_ST_INFO(STB_LOCAL, type) : symbol.st_info;
        buffer_add_bytes(is_local ? &locals : &globals, &symbol, sizeof symbol);
    }
    Elf64_Shdr header = table->header;
    header.sh_info = (Elf64_Word)(locals.size / sizeof(Elf64_Sym));
    buffer_add_bytes(&locals, globals.data, globals.size);
    if (locals.size)
        memcpy(writable(file, library, entries), locals.data, locals.size);
    size_t index = (size_t)(table - file->sections.items);
    memcpy(library->data + file->header.e_shoff + index * sizeof header, &header, sizeof header);
}

bool filter_finish(const char *path, Buffer *library, const Map *trampolines, Diags *diags)
{
    Arena scratch = {0};
    ElfFile file;
    Bytes bytes = {(const uint8_t *)library->data, library->size};
    bool is_done = elf_open_alone(&scratch, path, bytes, &file, diags);
    if (is_done && elf_find_section(&file, SHT_HASH))
        is_done = diag_error(diags, IN_FILE(path), "the linker ignored --hash-style=gnu");
    if (is_done) {
        size_t word = gelf_fsize(file.handle, ELF_T_ADDR, 1, EV_CURRENT);
        spoil_index(&file, library, word, trampolines);
        order_filtees(&file, library, word);
        localize_variables(&file, library);
        is_done = elf_is_whole(&file);
    }
    arena_free(&scratch);
    return is_done;
}

// The symbol that brought the need is not in the filtee. mold forgets that it was optional.
static void weaken_users(const ElfFile *file, Buffer *library, Elf64_Half version_index)
{
    View symbols = bytes_of(file, SHT_DYNSYM), codes = bytes_of(file, SHT_GNU_versym);
    for (size_t i = 0; i < view_count(codes, sizeof version_index); i++) {
        if (view_u16(codes, i * sizeof version_index) != version_index)
            continue;
        View info = view_slice(symbols, i * sizeof(Elf64_Sym) + offsetof(Elf64_Sym, st_info), 1);
        memset(writable(file, library, info), ELF64_ST_INFO(STB_WEAK, STT_NOTYPE), info.size);
    }
}

static void require(const ElfFile *file, Buffer *library, View need, const char *version,
                    const char *old)
{
    Elf64_Vernaux entry;
    memcpy(&entry, need.data, sizeof entry);
    entry.vna_hash = (Elf64_Word)elf_hash(version);
    entry.vna_flags &= (Elf64_Half)~VER_FLG_WEAK;
    memcpy(writable(file, library, need), &entry, sizeof entry);
    weaken_users(file, library, entry.vna_other);
    memcpy(library->data + (old - library->data), version, strlen(version) + 1);
}

static size_t replace_needs(const ElfFile *file, Buffer *library, Strings versions,
                            size_t key_length)
{
    const ElfSection *section = elf_find_section(file, SHT_GNU_verneed);
    View names = elf_section_bytes(file, section ? section->header.sh_link : 0);
    View needed = bytes_of(file, SHT_GNU_verneed);
    size_t replaced = 0;
    for (size_t left = section ? section->header.sh_info : 0; left-- && needed.size;) {
        View need = view_from(needed, view_u32(needed, offsetof(Elf64_Verneed, vn_aux)));
        for (size_t count = view_u16(needed, offsetof(Elf64_Verneed, vn_cnt));
             count-- && view_holds(need, 0, sizeof(Elf64_Vernaux));) {
            const char *old = view_text(names, view_u32(need, offsetof(Elf64_Vernaux, vna_name)));
            EACH (version, versions) {
                if (strlen(old) == strlen(version) && !strncmp(old, version, key_length)) {
                    require(file, library, need, version, old);
                    replaced++;
                }
            }
            need = view_from(need, view_u32(need, offsetof(Elf64_Vernaux, vna_next)));
        }
        needed = view_from(needed, view_u32(needed, offsetof(Elf64_Verneed, vn_next)));
    }
    return replaced;
}

bool filter_require(const char *path, Buffer *library, Strings versions, size_t key_length,
                    Diags *diags)
{
    Arena scratch = {0};
    ElfFile file;
    Bytes bytes = {(const uint8_t *)library->data, library->size};
    bool is_done =
        elf_open_alone(&scratch, path, bytes, &file, diags) &&
        (replace_needs(&file, library, versions, key_length) == versions.count ||
         diag_error(diags, IN_FILE(path), "this does not name a version of each part")) &&
        elf_is_whole(&file);
    arena_free(&scratch);
    return is_done;
}
