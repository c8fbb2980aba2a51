#include "obj/elf/elf.h"

static bool is_large(const ElfFile *file, const ElfSection *section)
{
    return file->header.e_machine == EM_X86_64 && section->header.sh_flags & SHF_X86_64_LARGE;
}

static bool is_zeroed(const ElfFile *file, const ElfSection *section)
{
    return section->header.sh_type == SHT_NOBITS && !is_large(file, section) &&
           (section->header.sh_flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC;
}

// The loader's tables are not, and nor is what code finds only through a 64-bit address.
static bool must_be_near(const ElfFile *file, const ElfSection *section)
{
    return is_zeroed(file, section) ||
           (section->header.sh_type == SHT_PROGBITS && !is_large(file, section) &&
            gpu_section_named(section->name) == GPU_SECTION_COUNT &&
            !text_equal(section->name, ".interp"));
}

typedef struct {
    uint64_t start, end;
} Range;

static void widen(Range *range, const GElf_Shdr *header)
{
    if (!range->end || header->sh_addr < range->start)
        range->start = header->sh_addr;
    if (header->sh_addr + header->sh_size > range->end)
        range->end = header->sh_addr + header->sh_size;
}

static void measure_linked(const ElfFile *file, Extent *extent)
{
    Range near = {0}, unwinding = {0};
    EACH_REF (section, file->sections) {
        if (!(section->header.sh_flags & SHF_ALLOC) || !section->header.sh_size)
            continue;
        bool unwinds = (section->header.sh_flags & SHF_EXECINSTR && !is_large(file, section)) ||
                       text_starts(section->name, ".eh_frame");
        if (unwinds)
            widen(&unwinding, &section->header);
        if (unwinds || must_be_near(file, section))
            widen(&near, &section->header);
    }
    extent->span = near.end - near.start;
    extent->unwinding_span = unwinding.end - unwinding.start;
    EACH_REF (section, file->sections)
        if (gpu_section_named(section->name) != GPU_SECTION_COUNT &&
            section->header.sh_addr - near.start < extent->span)
            extent->gpu_within += section->header.sh_size;
}

static void measure_section(const ElfFile *file, const ElfSection *section, Object *object)
{
    Extent *extent = &object->extent;
    GElf_Xword size = section->header.sh_size, flags = section->header.sh_flags;
    GpuSection gpu = flags & SHF_EXECINSTR ? GPU_SECTION_COUNT : gpu_section_named(section->name);
    if (gpu != GPU_SECTION_COUNT) {
        object->sizes[SECTION_GPU] += size;
        extent->gpu[gpu] += size;
        return;
    }
    object->sizes[flags & SHF_EXECINSTR ? SECTION_CODE : SECTION_DATA] += size;
    if (is_large(file, section))
        extent->large += size;
    else if (flags & (SHF_GROUP | SHF_MERGE) || text_equal(section->name, ".eh_frame"))
        extent->mergeable += size;
    if (is_zeroed(file, section))
        extent->zeroed += size;
    if (size && !(flags & SHF_EXECINSTR) && !object->sizes[SECTION_GPU])
        extent->leads_with_constants |= text_starts(section->name, ".rodata");
}

void elf_measure(const ElfFile *file)
{
    Object *object = file->reading->object;
    EACH_REF (section, file->sections)
        if (section->header.sh_flags & SHF_ALLOC)
            measure_section(file, section, object);
    if (file->header.e_type != ET_REL)
        measure_linked(file, &object->extent);
}

bool elf_is_short(const ElfMachine *machine, GElf_Xword type)
{
    if (machine->number == EM_X86_64)
        return type == R_X86_64_PC32 || type == R_X86_64_32S;
    return machine->number == EM_AARCH64 && type == R_AARCH64_ADR_PREL_PG_HI21;
}

void elf_measure_reach(const ElfFile *file, const Layout *layout)
{
    uint64_t start = 0;
    for (size_t i = 1; i < file->sections.count; i++) {
        const Section *section = &layout->sections.items[i];
        if (!is_zeroed(file, &file->sections.items[i]))
            continue;
        if (section->reached)
            file->reading->object->extent.reached = start + section->reached;
        start += section->size;
    }
}
