// Relocatable ELF objects.
#include "obj/elf/elf.h"

#include "obj/demangle.h"
#include "obj/gpu/gpu.h"
#include "obj/layout.h"
#include "obj/lto/lto.h"

enum { SHT_LLVM_CREL = 0x40000014 };

// Sections, files, `.L` labels and ARM's `$x` marks name nothing of the program's.
static bool only_marks_place(const ElfSymbol *symbol)
{
    return GELF_ST_BIND(symbol->entry.st_info) == STB_LOCAL &&
           (!symbol->section || strchr(".$", *symbol->name));
}

// Compilers put each copy of inline code in a section group.
static bool is_declared_weak(const ElfFile *file, const ElfSymbol *symbol)
{
    return GELF_ST_BIND(symbol->entry.st_info) == STB_WEAK && symbol->section &&
           !(file->sections.items[symbol->section].header.sh_flags & SHF_GROUP);
}

static void read_symbols(const ElfFile *file, const ElfSymbols *symbols, Layout *layout)
{
    const Reading *reading = file->reading;
    size_t first = layout ? 1 : symbols->first_global;
    bool has_versions =
        symbols->names.size && memchr(symbols->names.data, '@', symbols->names.size);
    for (size_t i = first; i < symbols->count; i++) {
        if (i == symbols->first_global) // few of the locals are listed, and all of the rest
            vec_reserve(reading->arena, &reading->object->symbols, symbols->count - i);
        ElfSymbol symbol = elf_symbol(file, symbols, i);
        Label label = {.section = symbol.section,
                       .offset = symbol.entry.st_value,
                       .size = symbol.entry.st_size,
                       .symbol = NOT_LISTED};
        if (!only_marks_place(&symbol)) {
            Symbol described = elf_describe(file, &symbol);
            if (has_versions)
                reading_split_version(reading, &described);
            described.flags |= is_declared_weak(file, &symbol) ? SYMBOL_DECLARED_WEAK : 0;
            label.name = described.name;
            label.is_local = described.binding == BINDING_LOCAL;
            label.symbol = reading_add_symbol(reading, described);
        }
        if (layout)
            layout->labels.items[i] = label;
    }
}

static Role role_of(const ElfSection *section)
{
    if (!(section->header.sh_flags & SHF_ALLOC))
        return ROLE_NONE;
    if (section->header.sh_flags & SHF_EXECINSTR)
        return ROLE_CODE;
    if (text_starts(section->name, ".gcc_except_table"))
        return ROLE_EXCEPTIONS;
    if (text_equal(section->name, ".eh_frame"))
        return ROLE_NONE;
    return layout_priority(section->name, ".init_array", ".ctors") ? ROLE_INITIALIZERS : ROLE_DATA;
}

// An absolute symbol, such as `.set` makes, is a number and not an address.
static bool is_constant(const Object *object, const Label *label)
{
    if (label->section || label->symbol == NOT_LISTED)
        return !label->section;
    const Symbol *symbol = &object->symbols.items[label->symbol];
    return symbol->flags & SYMBOL_DEFINED && symbol->binding != BINDING_COMMON;
}

static void note_addressing(const ElfFile *file, Layout *layout, Addressing addressing,
                            const Reference *reference)
{
    Object *object = file->reading->object;
    const Label *label = layout_label(layout, reference);
    static const unsigned flags[] = {[ADDRESSING_DIRECT] = SYMBOL_DIRECT,
                                     [ADDRESSING_ABSOLUTE] = SYMBOL_ABSOLUTE,
                                     [ADDRESSING_STATIC_TLS] = SYMBOL_STATIC_TLS,
                                     [ADDRESSING_MAIN_TLS] = 0};
    if (!label->is_local && label->symbol != NOT_LISTED) {
        Symbol *symbol = &object->symbols.items[label->symbol];
        if (!(addressing == ADDRESSING_DIRECT && (symbol->flags & SYMBOL_PROTECTED)))
            symbol->flags |= flags[addressing];
    }
    object->behaviour.has_static_tls |= addressing == ADDRESSING_STATIC_TLS && label->section;
    if (addressing == ADDRESSING_DIRECT || addressing == ADDRESSING_STATIC_TLS || object->non_pic ||
        is_constant(object, label))
        return;
    const Label *target = layout_target(layout, reference);
    const char *what = target ? demangle(file->reading->scratch, target->name)
                              : file->sections.items[label->section].name;
    object->is_absolute = addressing == ADDRESSING_ABSOLUTE;
    object->non_pic = text_format(file->reading->arena,
                                  addressing == ADDRESSING_ABSOLUTE
                                      ? "it takes the absolute address of %s"
                                      : "it reaches the thread-local %s as only a program may",
                                  what);
}

static void note_reach(Layout *layout, const Label *label, uint64_t addend)
{
    Section *target = &layout->sections.items[label->section];
    uint64_t offset = label->offset + addend;
    // An instruction that ends in a constant seems to aim a few bytes early.
    offset = offset < target->size ? offset : 0;
    if (offset >= target->reached)
        target->reached = offset + 1;
}

// 32-bit files keep an addend in the bytes that are patched. Only x86 code holds it as a number.
static uint64_t addend_in_place(const ElfFile *file, const Section *section, const GElf_Rela *entry)
{
    bool is_x86 = file->header.e_machine == EM_386;
    if ((section->role == ROLE_CODE && !is_x86) || !view_holds(section->bytes, entry->r_offset, 4))
        return 0;
    GElf_Xword type = GELF_R_TYPE(entry->r_info);
    bool counts_from_end =
        section->role == ROLE_CODE && (type == R_386_PC32 || type == R_386_PLT32);
    return (uint64_t)(int32_t)view_u32(section->bytes, entry->r_offset) + (counts_from_end ? 4 : 0);
}

static void read_relocations(const ElfFile *file, const ElfSection *table, Layout *layout)
{
    size_t index = table->header.sh_info;
    if (index >= layout->sections.count || layout->sections.items[index].role == ROLE_NONE)
        return;
    Section *section = &layout->sections.items[index];
    ElfRelocations relocations = elf_relocations(file, table);
    if (relocations.entries)
        vec_reserve(file->reading->scratch, &section->references,
                    relocations.entries->d_size / sizeof(GElf_Rela));
    for (GElf_Rela entry; elf_next_relocation(&relocations, &entry);) {
        Reference reference = {entry.r_offset, GELF_R_SYM(entry.r_info), (uint64_t)entry.r_addend,
                               false};
        if (!relocations.has_addends)
            reference.addend = addend_in_place(file, section, &entry);
        GElf_Xword type = GELF_R_TYPE(entry.r_info);
        Addressing addressing = elf_addressing(file->machine, type, &file->sections.items[index]);
        reference.is_indirect = addressing == ADDRESSING_GOT;
        // x86 code counts from the end of the four bytes that are patched.
        if (file->header.e_machine == EM_X86_64 && section->role == ROLE_CODE &&
            (type == R_X86_64_PC32 || type == R_X86_64_PLT32 || reference.is_indirect))
            reference.addend += 4;
        vec_push(file->reading->scratch, &section->references, reference);
        if (addressing != ADDRESSING_FREE && !reference.is_indirect)
            note_addressing(file, layout, addressing, &reference);
        const Label *label = layout_label(layout, &reference);
        if (label->section && elf_is_short(file->machine, type))
            note_reach(layout, label, reference.addend);
        if (label->symbol != NOT_LISTED && !label->is_local &&
            elf_reach(file, index, &entry) == REACH_SAME_FILE)
            file->reading->object->symbols.items[label->symbol].flags |= SYMBOL_NEAR;
    }
}

static void read_facts(const ElfFile *file, const ElfSymbols *symbols)
{
    Layout layout = layout_make(file->reading, file->sections.count, symbols->count);
    for (size_t i = 1; i < file->sections.count; i++) {
        const ElfSection *section = &file->sections.items[i];
        layout.sections.items[i] =
            (Section){role_of(section), elf_section_bytes(file, i), .size = section->header.sh_size,
                      .priority = layout_priority(section->name, ".init_array", ".ctors"),
                      .exit_priority = layout_priority(section->name, ".fini_array", ".dtors")};
    }
    read_symbols(file, symbols, &layout);
    EACH_REF (section, file->sections) {
        if (section->header.sh_type == SHT_RELA || section->header.sh_type == SHT_REL)
            read_relocations(file, section, &layout);
        else if (section->header.sh_type == SHT_LLVM_CREL)
            file->reading->object->unread = "its relocations are in the experimental CREL format";
    }

    layout_find_facts(&layout);
    elf_measure_reach(file, &layout);
    elf_mark_confined(file, symbols, &layout);
    if (file->reading->object->sizes[SECTION_GPU])
        gpu_mark_kernels(&layout);
}

// A linker brackets a section whose name is an identifier with __start_NAME and __stop_NAME, and
// makes one function of all the pieces of .init or of .fini.
static bool is_gathered(const ElfSection *section)
{
    const char *end = section->name;
    while (text_is_word_character(*end))
        end++;
    return section->header.sh_flags & SHF_ALLOC &&
           (!*end || text_equal(section->name, ".init") || text_equal(section->name, ".fini"));
}

static void read_section_names(const ElfFile *file)
{
    const Reading *reading = file->reading;
    Object *object = reading->object;
    EACH_REF (section, file->sections) {
        if (is_gathered(section))
            vec_push(reading->arena, &object->gathered, text_copy(reading->arena, section->name));
        object->has_lto_code |=
            text_starts(section->name, ".gnu.lto_") || text_equal(section->name, ".llvm.lto");
    }
    strings_sort_unique(&object->gathered);
}

static void read_embedded(const ElfFile *file)
{
    const Reading *reading = file->reading;
    bool is_slim = gcc_lto_is_slim(reading->object);
    if (!is_slim && !reading->object->sizes[SECTION_GPU])
        return;
    NamedSections sections = {0};
    for (size_t i = 1; i < file->sections.count; i++) {
        NamedSection section = {file->sections.items[i].name, elf_section_bytes(file, i)};
        vec_push(reading->scratch, &sections, section);
        if (gpu_section_named(section.name) == GPU_SECTION_RELOCATABLE &&
            !reading->options.symbols_only)
            gpu_read_relocatable(reading, section.bytes);
    }
    if (is_slim)
        gcc_lto_read(reading, sections);
}

bool elf_read_object(const ElfFile *file)
{
    ElfSymbols symbols = elf_symbols(file, SHT_SYMTAB);
    if (file->reading->options.symbols_only)
        read_symbols(file, &symbols, NULL);
    else
        read_facts(file, &symbols);
    if (!file->reading->options.symbols_only)
        read_section_names(file);
    read_embedded(file);
    return true;
}
