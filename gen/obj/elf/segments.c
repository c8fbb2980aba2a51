// The loader needs no section headers, so they can be stripped. This makes up the ones that we
// read: one for each loaded segment, and one for each table that the dynamic segment points to.
// Most tables have no stated size; linkers lay them end to end, so each runs up to the next.
#include "obj/elf/elf.h"

#include <limits.h>

typedef VEC(GElf_Phdr) Segments;

static const struct {
    GElf_Sxword address_tag, size_tag;
    GElf_Word section_type;
    Elf_Type record_type;
} tables[] = {
    {DT_STRTAB, DT_STRSZ, SHT_STRTAB, ELF_T_BYTE}, // first: the others link to it
    {DT_SYMTAB, DT_NULL, SHT_DYNSYM, ELF_T_SYM},
    {DT_VERSYM, DT_NULL, SHT_GNU_versym, ELF_T_HALF},
    {DT_VERDEF, DT_NULL, SHT_GNU_verdef, ELF_T_VDEF},
    {DT_VERNEED, DT_NULL, SHT_GNU_verneed, ELF_T_VNEED},
    {DT_RELA, DT_RELASZ, SHT_RELA, ELF_T_RELA},
    {DT_REL, DT_RELSZ, SHT_REL, ELF_T_REL},
    {DT_JMPREL, DT_PLTRELSZ, SHT_PROGBITS, ELF_T_BYTE},
    {DT_HASH, DT_NULL, SHT_PROGBITS, ELF_T_BYTE},
    {DT_GNU_HASH, DT_NULL, SHT_PROGBITS, ELF_T_BYTE},
};

static Elf_Data *add_section(ElfFile *file, GElf_Word type, Elf_Type record_type, uint64_t offset,
                             uint64_t size)
{
    ElfSection section = {.header = {.sh_type = type, .sh_offset = offset, .sh_size = size},
                          .name = ""};
    if (view_slice(file->bytes, offset, size).size && record_type != ELF_T_BYTE)
        section.data = elf_getdata_rawchunk(file->handle, (int64_t)offset, size, record_type);
    vec_push(file->reading->scratch, &file->sections, section);
    return section.data;
}

// 0 if there is no such entry.
static uint64_t dynamic_value(Elf_Data *dynamic, GElf_Sxword tag)
{
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(dynamic, i, &entry) && entry.d_tag != DT_NULL; i++)
        if (entry.d_tag == tag)
            return entry.d_un.d_val;
    return 0;
}

static bool add_table(ElfFile *file, Segments loads, Elf_Data *dynamic, size_t index)
{
    uint64_t address = dynamic_value(dynamic, tables[index].address_tag);
    if (!address)
        return index > 0;
    EACH_REF (load, loads) {
        uint64_t start = address - load->p_vaddr;
        if (address < load->p_vaddr || start >= load->p_filesz)
            continue;
        uint64_t size = load->p_filesz - start,
                 stated = dynamic_value(dynamic, tables[index].size_tag);
        for (size_t i = 0; i < COUNT_OF(tables); i++) {
            uint64_t next = dynamic_value(dynamic, tables[i].address_tag);
            if (next > address && next - address < size)
                size = next - address;
        }
        add_section(file, tables[index].section_type, tables[index].record_type,
                    load->p_offset + start, stated ? stated : size);
        return true;
    }
    return false;
}

static bool add_tables(ElfFile *file, Segments loads, const GElf_Phdr *segment)
{
    size_t first = file->sections.count;
    Elf_Data *dynamic =
        add_section(file, SHT_DYNAMIC, ELF_T_DYN, segment->p_offset, segment->p_filesz);
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (!add_table(file, loads, dynamic, i))
            return false;
    for (size_t i = first; i < file->sections.count; i++)
        file->sections.items[i].header.sh_link = (GElf_Word)first + 1;
    return true;
}

bool elf_sections_from_segments(ElfFile *file)
{
    size_t count;
    if (elf_getphdrnum(file->handle, &count) || !count || count > INT_MAX)
        return false;
    add_section(file, SHT_NULL, ELF_T_BYTE, 0, 0);
    Segments loads = {0};
    GElf_Phdr segment, dynamic = {0};
    for (int i = 0; i < (int)count; i++) {
        if (!gelf_getphdr(file->handle, i, &segment))
            return false;
        if (segment.p_type == PT_DYNAMIC)
            dynamic = segment;
        if (segment.p_type != PT_LOAD)
            continue;
        vec_push(file->reading->scratch, &loads, segment);
        add_section(file, SHT_NOBITS, ELF_T_BYTE, segment.p_offset, segment.p_filesz);
        GElf_Shdr *header = &vec_last(file->sections).header;
        header->sh_size = segment.p_memsz;
        header->sh_flags = SHF_ALLOC | (segment.p_flags & PF_X ? SHF_EXECINSTR : 0);
    }
    return (!dynamic.p_type || add_tables(file, loads, &dynamic)) && !*file->bytes.damaged;
}
