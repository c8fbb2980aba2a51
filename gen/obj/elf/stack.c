// What a file needs for each thread: room for its thread data, and perhaps a stack that can run
// code.
#include "obj/elf/elf.h"

#include <limits.h>

// Returns whether the object says what it needs of the stack.
static bool read_sections(const ElfFile *file, Behaviour *behaviour)
{
    bool says = false;
    EACH_REF (section, file->sections) {
        if (section->header.sh_flags & SHF_TLS)
            behaviour->thread_data += section->header.sh_size;
        if (section->header.sh_flags & SHF_GROUP) // as most are, in C++
            continue;
        if (text_equal(section->name, ".note.GNU-stack")) {
            behaviour->executable_stack = section->header.sh_flags & SHF_EXECINSTR;
            says = true;
        }
        says |= text_starts(section->name, ".gnu.lto_"); // it is yet to be compiled
    }
    return says;
}

// The same for a linked file.
static bool read_segments(const ElfFile *file, Behaviour *behaviour)
{
    bool says = false;
    GElf_Phdr segment;
    for (int i = 0; i < INT_MAX && gelf_getphdr(file->handle, i, &segment); i++) {
        if (segment.p_type == PT_TLS)
            behaviour->thread_data = segment.p_memsz;
        if (segment.p_type == PT_GNU_STACK) {
            behaviour->executable_stack = segment.p_flags & PF_X;
            says = true;
        }
    }
    return says;
}

void elf_read_thread_and_stack(const ElfFile *file)
{
    Behaviour *behaviour = &file->reading->object->behaviour;
    bool says = (file->header.e_type == ET_REL ? read_sections : read_segments)(file, behaviour);
    // Later architectures never had an executable stack by default.
    GElf_Half machine = file->header.e_machine;
    behaviour->lacks_stack_note =
        !says && (machine == EM_X86_64 || machine == EM_386 || machine == EM_ARM);
}
