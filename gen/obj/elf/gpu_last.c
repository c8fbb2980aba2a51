#include "obj/elf/gpu_last.h"

#include "obj/elf/editor.h"

// The gap of a page before each section keeps it out of the writable segment.
void gpu_last_write_script(Buffer *out)
{
    buffer_add(out, "SECTIONS {\n");
    for (GpuSection section = 0; section < GPU_SECTION_COUNT; section++)
        buffer_printf(out,
                      "  %s ALIGN(CONSTANT(MAXPAGESIZE)) + CONSTANT(MAXPAGESIZE) : { *(%s) }\n",
                      gpu_section_name(section), gpu_section_name(section));
    buffer_add(out, "} INSERT AFTER .bss;\n");
}

// gold has no INSERT, and a script for the whole layout would cost the image its RELRO. But it puts
// large sections last. It keeps apart namesakes whose flags differ, except that one with no flags
// joins any, and later ones then join that. So two empty sections lead all the rest to a large one.
void gpu_last_write_object(Buffer *out)
{
    Arena scratch = {0};
    ElfEditor editor = elf_editor_create(&scratch, EM_X86_64);
    editor.header.e_ident[EI_OSABI] = ELFOSABI_GNU; // or SHF_GNU_RETAIN means nothing
    for (GpuSection section = 0; section < GPU_SECTION_COUNT; section++) {
        Elf64_Shdr header = {.sh_type = SHT_PROGBITS, .sh_addralign = 1}, large = header;
        large.sh_flags = SHF_ALLOC | SHF_X86_64_LARGE | SHF_GNU_RETAIN;
        elf_editor_add_section(&editor, gpu_section_name(section), large);
        elf_editor_add_section(&editor, gpu_section_name(section), header);
    }
    elf_editor_write(&editor, out);
    arena_free(&scratch);
}

// With no large sections to use, GPU code can still go first. The first section that is given an
// address leads the segment of the code, and each later one gets a segment of its own. This object
// makes .nv_fatbin the first, since a device link leaves its size unknown.
void gpu_first_write_object(Buffer *out)
{
    Arena scratch = {0};
    ElfEditor editor = elf_editor_create(&scratch, EM_AARCH64);
    editor.header.e_ident[EI_OSABI] = ELFOSABI_GNU;
    elf_editor_add_section(&editor, gpu_section_name(GPU_SECTION_CUDA),
                           (Elf64_Shdr){.sh_type = SHT_PROGBITS,
                                        .sh_flags = SHF_ALLOC | SHF_GNU_RETAIN,
                                        .sh_addralign = 1});
    elf_editor_write(&editor, out);
    arena_free(&scratch);
}
