#include "obj/elf/rewrite.h"

#include "obj/elf/editor.h"
#include "obj/synthetic.h"

typedef struct {
    Arena *arena, *scratch;
    const ElfFile *file;
    ElfSymbols symbols;
    Pairs uses;
    Outline *outline;
} Outliner;

// Lists that only some linkers gather, and that those which do run backwards.
static bool is_old_hook_list(const ElfSection *section)
{
    return section->header.sh_size &&
           (text_starts(section->name, ".ctors") || text_starts(section->name, ".dtors") ||
            section->header.sh_type == SHT_PREINIT_ARRAY);
}

static void read_group(Outliner *outliner, size_t index)
{
    const ElfFile *file = outliner->file;
    View words = elf_section_bytes(file, index);
    size_t count = view_count(words, sizeof(Elf32_Word));
    if (!count || !(view_u32(words, 0) & GRP_COMDAT))
        return;
    uint32_t first = NONE;
    for (size_t i = 1; i < count; i++) {
        uint32_t member = view_u32(words, i * sizeof member);
        if (member < file->sections.count &&
            file->sections.items[member].header.sh_flags & SHF_ALLOC) {
            outliner->outline->group_of[member] = (uint32_t)outliner->outline->groups.count;
            first = first == NONE ? member : first;
            // A linker keeps all of a group or none of it, but none keeps code for its catch table.
            vec_push(outliner->scratch, &outliner->uses, (Pair){first, member});
            if (!text_starts(file->sections.items[member].name, ".gcc_except_table"))
                vec_push(outliner->scratch, &outliner->uses, (Pair){member, first});
        }
    }
    ElfSymbol symbol =
        elf_symbol(file, &outliner->symbols, file->sections.items[index].header.sh_info);
    bool is_section = GELF_ST_TYPE(symbol.entry.st_info) == STT_SECTION;
    if (first != NONE)
        vec_push(outliner->arena, &outliner->outline->groups,
                 (Group){is_section ? file->sections.items[symbol.section].name : symbol.name,
                         (uint32_t)index});
}

// Linkers know these by name. Some also know them by type, and the rest take such a one for data.
static void read_hooks(Outliner *outliner, size_t index)
{
    const ElfSection *section = &outliner->file->sections.items[index];
    const char *initial = text_after(section->name, ".init_array"),
               *rest = initial ? initial : text_after(section->name, ".fini_array");
    if (!rest || (*rest && *rest != '.') || !section->header.sh_size)
        return;
    char *end = NULL;
    unsigned long priority = *rest ? strtoul(rest + 1, &end, 10) : 0;
    vec_push(outliner->arena, &outliner->outline->hooks,
             (HookArray){(uint32_t)index, (uint32_t)(section->header.sh_size / sizeof(Elf64_Addr)),
                         end && !*end ? (uint32_t)priority : PRIORITY_DEFAULT, !initial});
}

static void read_libraries(Outliner *outliner, size_t index)
{
    enum { DEPENDENT_LIBRARIES = 0x6fff4c04 }; // a section type of LLVM's
    if (outliner->file->sections.items[index].header.sh_type != DEPENDENT_LIBRARIES)
        return;
    for (View names = elf_section_bytes(outliner->file, index); names.size;)
        vec_push(outliner->arena, &outliner->outline->libraries, view_take_text(&names));
}

static int compare_addresses(const void *first, const void *second)
{
    const NearAddress *a = first, *b = second;
    if (a->global != b->global)
        return a->global < b->global ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static void read_near_addresses(Outliner *outliner)
{
    const ElfFile *file = outliner->file;
    Outline *outline = outliner->outline;
    VEC(NearAddress) all = {0};
    EACH_REF (table, file->sections) {
        ElfRelocations relocations = elf_code_relocations(file, table);
        for (GElf_Rela entry; elf_next_relocation(&relocations, &entry);) {
            size_t global = GELF_R_SYM(entry.r_info) - outliner->symbols.first_global;
            if (global < outline->globals.count &&
                elf_reach(file, table->header.sh_info, &entry) == REACH_IF_LOADED)
                vec_push(outliner->scratch, &all,
                         (NearAddress){(uint32_t)global, elf_near_offset(file, &entry)});
        }
    }
    vec_sort(&all, compare_addresses);
    vec_unique(&all, compare_addresses);
    vec_append(outliner->arena, &outline->near_addresses, all);
}

// What some linker keeps although nothing uses it. Code may walk a section whose name is a word.
static bool is_root(const ElfSection *section)
{
    Strings kept = STRINGS(".init", ".fini", ".jcr", ".eh_frame", ".gcc_except_table");
    GElf_Xword flags = section->header.sh_flags;
    if (flags & SHF_LINK_ORDER && section->header.sh_link)
        return flags & SHF_GNU_RETAIN;
    return flags & SHF_GNU_RETAIN || section->header.sh_type == SHT_NOTE ||
           section->header.sh_type == SHT_INIT_ARRAY || section->header.sh_type == SHT_FINI_ARRAY ||
           text_is_word_character(*section->name) || strstr(section->name, "personality") ||
           vec_any(kept, prefix, text_starts(section->name, prefix));
}

static void read_uses(Outliner *outliner)
{
    const ElfFile *file = outliner->file;
    Outline *outline = outliner->outline;
    uint32_t sections = outline->section_count;
    size_t first_global = outliner->symbols.first_global;
    // Such a section describes another, and is kept with it.
    for (uint32_t i = 0; i < sections; i++) {
        const GElf_Shdr *header = &file->sections.items[i].header;
        if (header->sh_flags & SHF_LINK_ORDER && header->sh_link < sections)
            vec_push(outliner->scratch, &outliner->uses, (Pair){header->sh_link, i});
    }
    EACH_REF (table, file->sections) {
        uint32_t user = table->header.sh_info;
        if (user >= sections || !(file->sections.items[user].header.sh_flags & SHF_ALLOC))
            continue;
        // Unwind tables describe the code that is kept, and keep none.
        bool describes_code = text_equal(file->sections.items[user].name, ".eh_frame");
        ElfRelocations relocations = elf_relocations(file, table);
        for (GElf_Rela entry; elf_next_relocation(&relocations, &entry);) {
            size_t index = GELF_R_SYM(entry.r_info), used = sections + index - first_global;
            if (index < first_global || index >= outliner->symbols.count)
                used = elf_symbol(file, &outliner->symbols, index).section;
            if (!describes_code || used >= sections ||
                !(file->sections.items[used].header.sh_flags & SHF_EXECINSTR))
                vec_push(outliner->scratch, &outliner->uses, (Pair){user, (uint32_t)used});
        }
    }
    outline->uses = lists_from_arcs(outliner->arena, sections + (uint32_t)outline->globals.count,
                                    outliner->uses);
}

static void read_global(Outliner *outliner, size_t index)
{
    ElfSymbol entry = elf_symbol(outliner->file, &outliner->symbols, index);
    Placeholder symbol = elf_placeholder(outliner->file, &entry);
    const char *at = strchr(symbol.name, '@');
    vec_push(outliner->arena, &outliner->outline->globals,
             (Global){symbol, (uint32_t)(index - outliner->symbols.first_global),
                      .is_old_version = symbol.storage && at && at[1] != '@',
                      .is_per_image = symbol.storage && synthetic_is_per_image(symbol.name)});
}

static bool read_outline(Outliner *outliner)
{
    const ElfFile *file = outliner->file;
    Outline *outline = outliner->outline;
    if (!elf_editor_accepts(file))
        return reading_fail(file->reading, "only code for x86-64 and AArch64 can be split");
    outline->machine = file->header.e_machine;
    outliner->symbols = elf_symbols(file, SHT_SYMTAB);
    outline->section_count = (uint32_t)file->sections.count;
    outline->group_of = numbers_filled(outliner->arena, file->sections.count, NONE);
    outline->is_root = NEW_ARRAY(outliner->arena, bool, file->sections.count);
    for (size_t i = 0; i < file->sections.count; i++)
        if (file->sections.items[i].header.sh_type == SHT_GROUP)
            read_group(outliner, i);
    for (size_t i = 0; i < file->sections.count; i++) {
        if (is_old_hook_list(&file->sections.items[i]))
            return reading_fail(file->reading, "a split cannot keep the order of its %s section",
                                file->sections.items[i].name);
        read_hooks(outliner, i);
        outline->has_debug_info |= text_ends(file->sections.items[i].name, "debug_info");
        read_libraries(outliner, i);
        outline->is_root[i] = is_root(&file->sections.items[i]);
    }
    const ElfSymbols *symbols = &outliner->symbols;
    vec_reserve(outliner->arena, &outline->globals, symbols->count - symbols->first_global);
    for (size_t i = symbols->first_global; i < symbols->count; i++)
        read_global(outliner, i);
    outline->warnings = elf_link_warnings(outliner->arena, file);
    read_near_addresses(outliner);
    read_uses(outliner);
    return elf_is_whole(file);
}

bool outline_read(Arena *arena, const char *name, Bytes bytes, Outline *outline, Diags *diags)
{
    Arena scratch = {0};
    ElfFile file;
    bool is_read = elf_open_alone(&scratch, name, bytes, &file, diags) &&
                   read_outline(&(Outliner){arena, &scratch, &file, .outline = outline});
    arena_free(&scratch);
    return is_read;
}
