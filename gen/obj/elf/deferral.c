#include "obj/elf/deferral.h"

#include "base/file.h"
#include "base/output.h"
#include "obj/elf/elf.h"

static size_t word_size(const ElfFile *file)
{
    return gelf_fsize(file->handle, ELF_T_ADDR, 1, EV_CURRENT);
}

// `index` counts words from the start of the section.
static bool put_word(const ElfFile *file, const char *path, const ElfSection *section, size_t index,
                     uint64_t value)
{
    uint8_t bytes[sizeof value];
    size_t size = word_size(file);
    bool is_big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
    for (size_t i = 0; i < size; i++)
        bytes[is_big_endian ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
    return output_overwrite(path, section->header.sh_offset + index * size, (Bytes){bytes, size},
                            file->reading->diags);
}

static bool redirect(const ElfFile *file, const char *path, const ElfSection *dynamic,
                     const ElfSection *stand_ins)
{
    enum { FUNCTION, DISTANCE, SIZE, STAND_IN_WORDS };
    Elf_Data *data = elf_section_data(file, dynamic);
    bool is_written = true;
    GElf_Dyn entry;
    for (int i = 0; is_written && gelf_getdyn(data, i, &entry); i++) {
        size_t value = 2 * (size_t)i + 1;
        bool finalizes = entry.d_tag == DT_FINI_ARRAY || entry.d_tag == DT_FINI_ARRAYSZ;
        size_t first = finalizes ? STAND_IN_WORDS : 0;
        uint64_t address = stand_ins->header.sh_addr + first * word_size(file);
        if (entry.d_tag == DT_INIT_ARRAY || entry.d_tag == DT_FINI_ARRAY)
            is_written =
                put_word(file, path, stand_ins, first + DISTANCE, entry.d_un.d_ptr - address) &&
                put_word(file, path, dynamic, value, address);
        else if (entry.d_tag == DT_INIT_ARRAYSZ || entry.d_tag == DT_FINI_ARRAYSZ)
            is_written = put_word(file, path, stand_ins, first + SIZE, entry.d_un.d_val) &&
                         put_word(file, path, dynamic, value, word_size(file));
    }
    return is_written;
}

bool deferral_apply(const char *path, Diags *diags)
{
    Arena scratch = {0};
    Bytes bytes;
    ElfFile file = {0};
    bool is_done = file_map(&scratch, path, &bytes, diags) &&
                   elf_open_alone(&scratch, path, bytes, &file, diags);
    const ElfSection *dynamic = is_done ? elf_find_section(&file, SHT_DYNAMIC) : NULL;
    EACH_REF (section, file.sections)
        if (dynamic && text_equal(section->name, DEFERRAL_SECTION))
            is_done = redirect(&file, path, dynamic, section) && elf_is_whole(&file);
    arena_free(&scratch);
    return is_done;
}
