#include "obj/elf/run_path.h"

#include <gelf.h>

#include "base/buffer.h"

static bool find_in(Arena *arena, Elf *elf, Elf_Scn *section, RunPath *run_path)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC)
        return false;
    Elf_Data *data = elf_getdata(section, NULL); // which checks that it lies in the file
    size_t size = gelf_fsize(elf, ELF_T_DYN, 1, EV_CURRENT);
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
        bool is_run_path = entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH;
        const char *text = is_run_path ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : NULL;
        size_t start = header.sh_offset + (size_t)i * size;
        if (text) {
            *run_path = (RunPath){text_copy(arena, text), start, start + size,
                                  header.sh_offset + header.sh_size};
            return true;
        }
    }
    return false;
}

bool run_path_find(Arena *arena, Bytes file, RunPath *run_path)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)file.data, file.size);
    bool found = false;
    for (Elf_Scn *section = NULL; !found && (section = elf_nextscn(elf, section));)
        found = find_in(arena, elf, section, run_path);
    elf_end(elf);
    return found;
}

// The later entries move up, and zeros, which end the table, fill the gap.
Bytes run_path_remove(Arena *arena, Bytes file, const RunPath *run_path)
{
    Buffer copy = {.arena = arena};
    buffer_add_bytes(&copy, file.data, run_path->start);
    buffer_add_bytes(&copy, file.data + run_path->end, run_path->table_end - run_path->end);
    buffer_add_number(&copy, 0, run_path->end - run_path->start);
    buffer_add_bytes(&copy, file.data + run_path->table_end, file.size - run_path->table_end);
    return buffer_bytes(&copy);
}
