// What relocations ask of the image that they go into. Linkers refuse some in a shared library.
#include "obj/elf/elf.h"

GElf_Xword elf_x86_64_plain_type(GElf_Xword type)
{
    enum { CODE_4_GOTPCRELX = 43, CODE_6_GOTPC32_TLSDESC = 51 }; // <elf.h> may lack them
    static const GElf_Xword plain[] = {R_X86_64_GOTPCRELX, R_X86_64_GOTTPOFF,
                                       R_X86_64_GOTPC32_TLSDESC};
    bool is_apx = type >= CODE_4_GOTPCRELX && type <= CODE_6_GOTPC32_TLSDESC;
    return is_apx ? plain[(type - CODE_4_GOTPCRELX) % COUNT_OF(plain)] : type;
}

static Addressing x86_64_addressing(GElf_Xword type)
{
    switch (elf_x86_64_plain_type(type)) {
    case R_X86_64_32:
    case R_X86_64_32S:
    case R_X86_64_16:
    case R_X86_64_8:
        return ADDRESSING_ABSOLUTE;
    case R_X86_64_PC32:
    case R_X86_64_PC16:
    case R_X86_64_PC8:
        return ADDRESSING_DIRECT;
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX:
        return ADDRESSING_GOT;
    case R_X86_64_GOTTPOFF:
        return ADDRESSING_STATIC_TLS;
    case R_X86_64_TPOFF32:
        return ADDRESSING_MAIN_TLS;
    default:
        return ADDRESSING_FREE;
    }
}

static Addressing aarch64_addressing(GElf_Xword type)
{
    if (type >= R_AARCH64_MOVW_UABS_G0 && type <= R_AARCH64_MOVW_SABS_G2)
        return ADDRESSING_ABSOLUTE;
    if (type >= R_AARCH64_LD_PREL_LO19 && type <= R_AARCH64_ADR_PREL_PG_HI21_NC)
        return ADDRESSING_DIRECT;
    if (type >= R_AARCH64_GOT_LD_PREL19 && type <= R_AARCH64_LD64_GOTPAGE_LO15)
        return ADDRESSING_GOT;
    if (type >= R_AARCH64_TLSIE_MOVW_GOTTPREL_G1 && type <= R_AARCH64_TLSIE_LD_GOTTPREL_PREL19)
        return ADDRESSING_STATIC_TLS;
    if (type >= R_AARCH64_TLSLE_MOVW_TPREL_G2 && type <= R_AARCH64_TLSLE_LDST64_TPREL_LO12_NC)
        return ADDRESSING_MAIN_TLS;
    return ADDRESSING_FREE;
}

Addressing elf_addressing(const ElfMachine *machine, GElf_Xword type, const ElfSection *patched)
{
    // The loader can patch a pointer only where it may write. GNU ld warns; lld and mold refuse.
    if (type == machine->pointer)
        return patched->header.sh_flags & SHF_WRITE ? ADDRESSING_FREE : ADDRESSING_ABSOLUTE;
    if (machine->number == EM_X86_64)
        return x86_64_addressing(type);
    return machine->number == EM_AARCH64 ? aarch64_addressing(type) : ADDRESSING_FREE;
}
