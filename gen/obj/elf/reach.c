// Which relocations can lead into another file. Code takes the address of a hidden symbol from its
// own, and that cannot; but an instruction of the same length can load the address from the GOT:
//
//     lea  tag(%rip), %rax        mov  tag@GOTPCREL(%rip), %rax
//
//     adrp x0, tag                adrp x0, :got:tag
//     add  x0, x0, :lo12:tag      ldr  x0, [x0, :got_lo12:tag]
//
// Any relocation that is not known here is taken to need the symbol in the same file.
#include "obj/elf/elf.h"

#include "obj/x86.h"

#define ARM_ADD_MASK 0xffc00000u
#define ARM_ADD 0x91000000u
#define ARM_LDR 0xf9400000u
#define ARM_REGISTERS 0x3ffu

static ElfReach x86_64_reach(View code, const GElf_Rela *entry)
{
    switch (elf_x86_64_plain_type(GELF_R_TYPE(entry->r_info))) {
    case R_X86_64_PLT32: // only a function's start can be reached through the PLT
        return !code.size || entry->r_addend == -X86_DISPLACEMENT ? REACH_ANY_FILE
                                                                  : REACH_SAME_FILE;
    case R_X86_64_NONE:
    case R_X86_64_PLTOFF64:
    case R_X86_64_GOT32:
    case R_X86_64_GOT64:
    case R_X86_64_GOTPLT64:
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX:
    case R_X86_64_GOTPCREL64:
    case R_X86_64_TLSGD:
    case R_X86_64_GOTTPOFF:
    case R_X86_64_GOTPC32_TLSDESC:
    case R_X86_64_TLSDESC_CALL:
        return REACH_ANY_FILE;
    case R_X86_64_PC32:
        return x86_is_lea(code, entry->r_offset) ? REACH_IF_LOADED : REACH_SAME_FILE;
    default:
        return REACH_SAME_FILE;
    }
}

static ElfReach aarch64_reach(View code, const GElf_Rela *entry)
{
    GElf_Xword type = GELF_R_TYPE(entry->r_info);
    if (type == R_AARCH64_JUMP26 || type == R_AARCH64_CALL26)
        return entry->r_addend ? REACH_SAME_FILE : REACH_ANY_FILE;
    if (type == R_AARCH64_NONE ||
        (type >= R_AARCH64_GOT_LD_PREL19 && type <= R_AARCH64_LD64_GOTPAGE_LO15) ||
        (type >= R_AARCH64_TLSGD_ADR_PREL21 && type <= R_AARCH64_TLSGD_MOVW_G0_NC) ||
        (type >= R_AARCH64_TLSIE_MOVW_GOTTPREL_G1 && type <= R_AARCH64_TLSIE_LD_GOTTPREL_PREL19) ||
        (type >= R_AARCH64_TLSDESC_LD_PREL19 && type <= R_AARCH64_TLSDESC_CALL))
        return REACH_ANY_FILE;
    if (!view_holds(code, entry->r_offset, sizeof(uint32_t)))
        return REACH_SAME_FILE;
    bool is_add = type == R_AARCH64_ADD_ABS_LO12_NC &&
                  (view_u32(code, entry->r_offset) & ARM_ADD_MASK) == ARM_ADD;
    return is_add || type == R_AARCH64_ADR_PREL_PG_HI21 ? REACH_IF_LOADED : REACH_SAME_FILE;
}

ElfReach elf_reach(const ElfFile *file, size_t patched, const GElf_Rela *entry)
{
    if (GELF_R_TYPE(entry->r_info) == file->machine->pointer)
        return REACH_ANY_FILE;
    View code = elf_section_bytes(file, patched);
    if (!(file->sections.items[patched].header.sh_flags & SHF_EXECINSTR))
        code.size = 0;
    if (file->header.e_machine == EM_X86_64)
        return x86_64_reach(code, entry);
    return file->header.e_machine == EM_AARCH64 ? aarch64_reach(code, entry) : REACH_SAME_FILE;
}

ElfRelocations elf_code_relocations(const ElfFile *file, const ElfSection *table)
{
    size_t patched = table->header.sh_info;
    bool is_for_code = table->header.sh_type == SHT_RELA && patched < file->sections.count &&
                       file->sections.items[patched].header.sh_flags & SHF_EXECINSTR;
    return is_for_code ? elf_relocations(file, table) : (ElfRelocations){0};
}

int64_t elf_near_offset(const ElfFile *file, const GElf_Rela *entry)
{
    return (int64_t)((uint64_t)entry->r_addend +
                     (file->header.e_machine == EM_X86_64 ? X86_DISPLACEMENT : 0));
}

unsigned elf_load_from_got(const ElfFile *file, GElf_Rela *entry, uint32_t symbol, uint8_t *code)
{
    enum { PAGE_STEP = 1, PLACE_STEP = LOAD_IS_WHOLE - PAGE_STEP };
    uint8_t *at = code + entry->r_offset;
    if (file->header.e_machine == EM_X86_64) {
        at[-2] = X86_MOV;
        *entry =
            (GElf_Rela){entry->r_offset, GELF_R_INFO(symbol, R_X86_64_GOTPCREL), -X86_DISPLACEMENT};
        return LOAD_IS_WHOLE;
    }
    bool is_page = GELF_R_TYPE(entry->r_info) == R_AARCH64_ADR_PREL_PG_HI21;
    GElf_Xword type = is_page ? R_AARCH64_ADR_GOT_PAGE : R_AARCH64_LD64_GOT_LO12_NC;
    *entry = (GElf_Rela){entry->r_offset, GELF_R_INFO(symbol, type), 0};
    if (is_page)
        return PAGE_STEP;
    uint32_t instruction;
    memcpy(&instruction, at, sizeof instruction);
    instruction = ARM_LDR | (instruction & ARM_REGISTERS);
    memcpy(at, &instruction, sizeof instruction);
    return PLACE_STEP;
}
