// Finding containers and bundles. NVIDIA's own libraries keep some in .rodata, .ldata and sections
// with other names, so data is searched too, and each container that is found is stepped over.
#include "obj/gpu/gpu.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/map.h"
#include "obj/archive.h"
#include "obj/elf/elf.h"

enum { SEARCH_STEP = 8 << 20 };

typedef struct {
    Arena *arena;
    GpuCodes *codes;
    const char *member;
    size_t namesakes;
    const char *section;
    GpuSection kind;
    uint64_t address; // of the section
    Map sources;      // by address_key
} Lister;

static const char *address_key(Arena *arena, uint64_t address)
{
    return text_format(arena, "%" PRIx64, address);
}

size_t gpu_count_namesakes(Arena *arena, Map *seen, const char *name)
{
    return (*MAP_VALUE(arena, seen, name, size_t))++;
}

const char *gpu_name_apart(Arena *arena, const char *name, size_t namesakes)
{
    return namesakes ? text_format(arena, "%s #%zu", name, namesakes + 1) : name;
}

// nvcc compiles k.cu by way of tmpxft_00000378_00000000-6_k.compute_90.cudafe1.cpp.
static const char *original_name(Arena *arena, const char *file)
{
    const char *serial = text_starts(file, "tmpxft_") ? strchr(file, '-') : NULL;
    const char *stem = serial && strchr(serial, '_') ? strchr(serial, '_') + 1 : file;
    if (text_ends(stem, "link.stub"))
        return GPU_DEVICE_LINK;
    const char *end = strstr(stem, ".compute_");
    end = end ? end : strstr(stem, ".cudafe1.");
    return end ? text_format(arena, "%.*s.cu", (int)(end - stem), stem) : text_copy(arena, file);
}

// Unless the file is stripped, each container has a local symbol, which follows its source's.
static void find_sources(Lister *lister, const ElfFile *file)
{
    ElfSymbols symbols = elf_symbols(file, SHT_SYMTAB);
    Arena *arena = lister->arena;
    const char *source = "";
    Map seen = {0};
    for (size_t i = 1; i < symbols.first_global; i++) {
        ElfSymbol symbol = elf_symbol(file, &symbols, i);
        if (GELF_ST_TYPE(symbol.entry.st_info) == STT_FILE) {
            source = symbol.name;
        } else if (*source && text_equal(symbol.name, "fatbinData")) {
            const char *name = original_name(arena, source);
            map_put(arena, &lister->sources, address_key(arena, symbol.entry.st_value),
                    (void *)gpu_name_apart(arena, name, gpu_count_namesakes(arena, &seen, name)));
        }
    }
}

// How far it is to the next place where one may start, or SEARCH_STEP if that is further.
static size_t distance_to_next(const Lister *lister, Bytes rest)
{
    size_t most = rest.size < SEARCH_STEP ? rest.size : SEARCH_STEP, distance = 1;
    if (lister->kind == GPU_SECTION_HIP) {
        while (distance < most && !rest.data[distance])
            distance++;
        return distance;
    }
    size_t length = sizeof FATBIN_MAGIC - 1;
    const uint8_t *found =
        memmem(rest.data + 1, (rest.size - most < length ? rest.size : most + length) - 1,
               FATBIN_MAGIC, length);
    return found ? (size_t)(found - rest.data) : most;
}

static void search(Lister *lister, Bytes bytes)
{
    GpuCodes *codes = lister->codes;
    for (size_t at = 0, released = 0; at < bytes.size;) {
        Bytes rest = {bytes.data + at, bytes.size - at};
        size_t first = codes->count;
        uint64_t size = (lister->kind == GPU_SECTION_HIP ? bundle_read : fatbin_read)(lister->arena,
                                                                                      rest, codes);
        const char *source =
            size ? map_get(&lister->sources, address_key(lister->arena, lister->address + at))
                 : NULL;
        for (size_t i = first; i < codes->count; i++) {
            GpuCode *code = &codes->items[i];
            code->is_mapped = true;
            code->member = lister->member;
            code->namesakes = lister->namesakes;
            code->section = lister->section;
            code->source = code->source ? code->source : source;
            code->is_relocatable = lister->kind == GPU_SECTION_RELOCATABLE;
            code->is_embedded = lister->section && lister->kind == GPU_SECTION_COUNT;
        }
        at += size ? size : distance_to_next(lister, rest);
        if (at - released >= SEARCH_STEP) {
            file_release((Bytes){bytes.data + released, at - released});
            released = at;
        }
    }
}

// An object's ordinary data can be large, and a container in it starts at a symbol.
static bool *sections_to_search(Arena *arena, const ElfFile *file)
{
    bool *is_wanted = NEW_ARRAY(arena, bool, file->sections.count);
    bool is_linked = file->header.e_type != ET_REL;
    Strings ordinary = STRINGS(".rodata*", ".data*", ".lrodata*", ".ldata*");
    ElfSymbols symbols = is_linked ? (ElfSymbols){0} : elf_symbols(file, SHT_SYMTAB);
    for (size_t i = 1; i < symbols.count; i++) {
        ElfSymbol symbol = elf_symbol(file, &symbols, i);
        View bytes = elf_section_bytes(file, symbol.section);
        if (GELF_ST_TYPE(symbol.entry.st_info) != STT_FUNC && symbol.entry.st_value < bytes.size)
            is_wanted[symbol.section] |=
                BYTES_START(view_bytes(view_from(bytes, symbol.entry.st_value)), FATBIN_MAGIC);
    }
    for (size_t i = 0; i < file->sections.count; i++) {
        const ElfSection *section = &file->sections.items[i];
        is_wanted[i] = section->header.sh_type == SHT_PROGBITS &&
                       (section->header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC &&
                       (is_linked || is_wanted[i] || !glob_match_any(ordinary, section->name));
    }
    return is_wanted;
}

static void search_sections(Lister *lister, Arena *scratch, const ElfFile *file)
{
    if (file->header.e_type != ET_REL)
        find_sources(lister, file);
    const bool *is_wanted = sections_to_search(scratch, file);
    for (size_t i = 0; i < file->sections.count; i++) {
        if (!is_wanted[i])
            continue;
        const ElfSection *section = &file->sections.items[i];
        lister->section = section->name;
        lister->kind = gpu_section_named(section->name);
        lister->address = section->header.sh_addr;
        search(lister, view_bytes(elf_section_bytes(file, i)));
    }
}

static bool list_object(Lister lister, const char *path, Bytes bytes, Diags *diags)
{
    Arena scratch = {0};
    ElfFile file = {0};
    bool is_sound = !elf_detect(bytes) || elf_open_alone(&scratch, path, bytes, &file, diags);
    if (is_sound && file.header.e_shoff)
        search_sections(&lister, &scratch, &file);
    else if (is_sound)
        search(&lister, bytes);
    arena_free(&scratch);
    return is_sound;
}

bool gpu_code_list(Arena *arena, const char *path, GpuCodes *codes, Diags *diags)
{
    Bytes bytes;
    ArchiveMembers members = {0};
    if (!file_map(arena, path, &bytes, diags))
        return false;
    if (!archive_detect(bytes))
        vec_push(arena, &members, (ArchiveMember){.bytes = bytes});
    else if (!archive_parse(arena, path, bytes, &members, diags))
        return false;
    Map seen = {0};
    EACH (member, members) {
        size_t namesakes = gpu_count_namesakes(arena, &seen, member.name ? member.name : "");
        Lister lister = {arena, codes, member.name, namesakes, .kind = GPU_SECTION_COUNT};
        if (!list_object(lister, path, member.bytes, diags))
            return false;
        file_release(member.bytes);
    }
    return true;
}

void gpu_code_release(const GpuCode *code)
{
    if (code->is_mapped)
        file_release(code->payload);
}
