// What ties an object to others. A call, a load from the GOT, a thread-local's descriptor and a
// plain pointer can all lead into another dylib. Any other relocation needs its symbol in this one.
#include "obj/macho/macho.h"

#include "obj/synthetic.h"

enum { TYPE_SHIFT = 28, POINTER = 0, ARM_SUBTRACTOR = 1, X86_SUBTRACTOR = 5, ARM_ADDEND = 10 };

// Sets of types.
#define ARM_FAR \
    (1u << POINTER | 1u << 2 | 1u << 5 | 1u << 6 | 1u << 7 | 1u << 8 | 1u << 9 | 1u << 11)
#define X86_FAR (1u << POINTER | 1u << 2 | 1u << 3 | 1u << 4 | 1u << 9)

bool macho_describes_code(const MachoSection *section)
{
    return section->flags & MACHO_DEBUG || text_equal(section->name, "__eh_frame");
}

bool macho_is_near(const MachoFile *file, const MachoSection *section, size_t index)
{
    bool is_x86 = text_starts(file->reading->object->arch, "x86_64");
    uint32_t type = view_u32(section->relocations, index * MACHO_RELOCATION_SIZE + 4) >> TYPE_SHIFT;
    uint32_t before =
        index ? view_u32(section->relocations, index * MACHO_RELOCATION_SIZE - 4) >> TYPE_SHIFT
              : POINTER;
    bool is_paired =
        is_x86 ? before == X86_SUBTRACTOR : before == ARM_SUBTRACTOR || before == ARM_ADDEND;
    return !macho_describes_code(section) &&
           (is_paired || !((is_x86 ? X86_FAR : ARM_FAR) >> type & 1));
}

static void gather(const Reading *reading, const char *name)
{
    strings_add(reading->arena, &reading->object->gathered, name);
}

// Code can ask the linker or the loader for any section, and Objective-C's runtime walks its own.
void macho_find_gathered(const MachoFile *file)
{
    const Reading *reading = file->reading;
    Strings usual =
        STRINGS("__text", "__StaticInit", "__textcoal_nt", "__const", "__const_coal", "__data",
                "__datacoal_nt", "__ustring", "__cfstring", "__gcc_except_tab", "__bitcode",
                "__cmdline", "__llvm_addrsig", "__cg_profile");
    EACH_REF (section, file->sections)
        if (*section->name && !(section->flags & MACHO_SECTION_TYPE) &&
            !macho_describes_code(section) && !strings_contain(usual, section->name))
            gather(reading, text_format(reading->arena, "%s$%s", section->segment, section->name));
    EACH_REF (symbol, reading->object->symbols)
        if (text_starts(symbol->name, "section$") && synthetic_bracketed_section(symbol->name))
            gather(reading, synthetic_bracketed_section(symbol->name));
}
