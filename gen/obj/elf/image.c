// Linked ELF files: what they export, import and load.
#include "obj/elf/elf.h"

#include <limits.h>

#include "obj/gpu/gpu.h"

enum { VERSION_INDEX = 0x7fff, VERSION_IS_OLD = 0x8000 };

static void set_version(Arena *arena, ElfVersions *versions, size_t index, ElfVersion version)
{
    while (versions->list.count <= (index & VERSION_INDEX))
        vec_push(arena, &versions->list, (ElfVersion){0});
    versions->list.items[index & VERSION_INDEX] = version;
}

// Version records are chained by offsets. Returns where the next one is, or -1.
static int follow(int at, GElf_Word distance)
{
    return distance && distance <= (GElf_Word)(INT_MAX - at) ? at + (int)distance : -1;
}

static bool read_defined_versions(const ElfFile *file, View names, ElfVersions *versions)
{
    const ElfSection *section = elf_find_section(file, SHT_GNU_verdef);
    Elf_Data *data = section ? elf_section_data(file, section) : NULL;
    GElf_Verdef version;
    for (int at = 0; data && at >= 0; at = follow(at, version.vd_next)) {
        GElf_Verdaux name;
        if (!gelf_getverdef(data, at, &version) ||
            !gelf_getverdaux(data, follow(at, version.vd_aux), &name))
            return false;
        if (version.vd_flags & VER_FLG_BASE)
            continue;
        const char *text = view_text(names, name.vda_name);
        set_version(file->reading->scratch, versions, version.vd_ndx, (ElfVersion){.name = text});
        vec_push(file->reading->arena, &file->reading->object->versions, text);
    }
    return true;
}

static bool read_needed_versions(const ElfFile *file, View names, ElfVersions *versions)
{
    const ElfSection *section = elf_find_section(file, SHT_GNU_verneed);
    Elf_Data *data = section ? elf_section_data(file, section) : NULL;
    size_t room = VERSION_INDEX;
    GElf_Verneed library;
    for (int at = 0; data && at >= 0; at = follow(at, library.vn_next)) {
        if (!gelf_getverneed(data, at, &library))
            return false;
        GElf_Vernaux need;
        for (int next = follow(at, library.vn_aux); next >= 0; next = follow(next, need.vna_next)) {
            if (!room-- || !gelf_getvernaux(data, next, &need))
                return false;
            ElfVersion version = {view_text(names, need.vna_name),
                                  view_text(names, library.vn_file)};
            set_version(file->reading->scratch, versions, need.vna_other, version);
        }
    }
    return true;
}

ElfVersions elf_versions(const ElfFile *file, const ElfSymbols *symbols)
{
    const ElfSection *section = elf_find_section(file, SHT_GNU_versym);
    ElfVersions versions = {.codes = section ? elf_section_data(file, section) : NULL};
    if (!read_defined_versions(file, symbols->names, &versions) ||
        !read_needed_versions(file, symbols->names, &versions))
        reading_damaged(file->reading);
    return versions;
}

bool *elf_relocated_symbols(const ElfFile *file, size_t symbol_count, GElf_Xword type)
{
    bool *is_relocated = NEW_ARRAY(file->reading->scratch, bool, symbol_count + 1);
    EACH_REF (section, file->sections) {
        if (section->handle && !(section->header.sh_flags & SHF_ALLOC)) // left by --emit-relocs
            continue;
        ElfRelocations relocations = elf_relocations(file, section);
        for (GElf_Rela entry; elf_next_relocation(&relocations, &entry);)
            if ((type == ANY_RELOCATION || GELF_R_TYPE(entry.r_info) == type) &&
                GELF_R_SYM(entry.r_info) < symbol_count)
                is_relocated[GELF_R_SYM(entry.r_info)] = true;
    }
    return is_relocated;
}

void elf_apply_version(const ElfVersions *versions, size_t index, Symbol *symbol)
{
    GElf_Versym code;
    if (!versions->codes || !gelf_getversym(versions->codes, (int)index, &code) ||
        (size_t)(code & VERSION_INDEX) >= versions->list.count)
        return;
    ElfVersion version = versions->list.items[code & VERSION_INDEX];
    symbol->version = version.name;
    symbol->library = version.library;
    if (version.library && symbol->flags & SYMBOL_DEFINED) // an alias of copied data
        symbol->flags = SYMBOL_COPIED;
    if (code & VERSION_IS_OLD && symbol->flags & SYMBOL_DEFINED)
        symbol->flags |= SYMBOL_OLD_VERSION;
}

static bool read_dynamic_symbols(const ElfFile *file)
{
    ElfSymbols symbols = elf_symbols(file, SHT_DYNSYM);
    if (!symbols.count)
        return true;
    ElfVersions versions = elf_versions(file, &symbols);
    const bool *copied = file->reading->object->kind == OBJECT_EXECUTABLE
                             ? elf_relocated_symbols(file, symbols.count, file->machine->copy)
                             : NULL;
    const bool *relocated = copied || file->reading->options.symbols_only
                                ? NULL
                                : elf_relocated_symbols(file, symbols.count, ANY_RELOCATION);
    vec_reserve(file->reading->arena, &file->reading->object->symbols, symbols.count);
    for (size_t i = 1; i < symbols.count; i++) {
        ElfSymbol symbol = elf_symbol(file, &symbols, i);
        Symbol described = elf_describe(file, &symbol);
        if (described.flags & SYMBOL_DEFINED && !(described.flags & SYMBOL_EXPORTED))
            continue;
        if (copied && copied[i])
            described.flags = SYMBOL_COPIED;
        GElf_Xword alignment = file->sections.items[symbol.section].header.sh_addralign;
        if (alignment && symbol_is_data(&described))
            described.alignment = (uint8_t)__builtin_ctzll(alignment | symbol.entry.st_value);
        elf_apply_version(&versions, i, &described);
        // The linker names each version with an absolute symbol.
        if (!*described.name || text_equal(described.name, described.version))
            continue;
        size_t index = reading_add_symbol(file->reading, described);
        if (index != NOT_LISTED && symbol.section && described.kind == SYMBOL_DATA)
            vec_push(file->reading->arena, &file->reading->object->variables,
                     (DataExport){index, symbol.entry.st_value, relocated && relocated[i]});
    }
    return true;
}

static void read_dynamic_section(const ElfFile *file, const ElfSection *section)
{
    Arena *arena = file->reading->arena;
    Object *object = file->reading->object;
    Elf_Data *data = elf_section_data(file, section);
    View names = elf_section_bytes(file, section->header.sh_link);
    const char *rpath = NULL, *runpath = NULL;
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        GElf_Sxword tag = entry.d_tag;
        if (tag == DT_NEEDED || tag == DT_FILTER)
            vec_push(arena, &object->needed, text_copy(arena, view_text(names, entry.d_un.d_val)));
        else if (tag == DT_AUXILIARY)
            vec_push(arena, &object->parts, text_copy(arena, view_text(names, entry.d_un.d_val)));
        else if (tag == DT_SONAME)
            object->soname = text_copy(arena, view_text(names, entry.d_un.d_val));
        else if (tag == DT_RPATH)
            rpath = view_text(names, entry.d_un.d_val);
        else if (tag == DT_RUNPATH)
            runpath = view_text(names, entry.d_un.d_val);
        else if (tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE)
            object->kind = OBJECT_EXECUTABLE;
        else if (tag == DT_INIT_ARRAYSZ) // the start files give every library one entry
            object->has_initializer =
                entry.d_un.d_val > gelf_fsize(file->handle, ELF_T_ADDR, 1, EV_CURRENT);
        else if (tag == DT_FINI_ARRAYSZ)
            object->has_finalizer =
                entry.d_un.d_val > gelf_fsize(file->handle, ELF_T_ADDR, 1, EV_CURRENT);
        GElf_Xword flags = tag == DT_FLAGS ? entry.d_un.d_val : 0;
        object->behaviour.is_symbolic |= tag == DT_SYMBOLIC || (flags & DF_SYMBOLIC);
        object->behaviour.has_static_tls |= (flags & DF_STATIC_TLS) != 0;
    }
    // A filter that can do without its filtees has real definitions to fall back on.
    vec_filter(&object->parts, part, strings_contain(object->needed, part));
    object->inherited_path = !runpath;
    if (runpath || rpath)
        object->search_path = text_split(arena, runpath ? runpath : rpath, ":");
}

// See templates/split/lazy_note.s.in.
static void read_lazy_parts(const ElfFile *file, size_t section)
{
    enum { WORD = 4, DESCRIPTION = 5 * WORD };
    for (View rest = elf_section_bytes(file, section); rest.size;) {
        uint64_t size = view_u32(rest, offsetof(Elf64_Nhdr, n_descsz));
        View name = view_from(view_slice(rest, DESCRIPTION, size), sizeof(uint64_t));
        vec_push(file->reading->arena, &file->reading->object->lazy_parts,
                 view_copy_text(file->reading->arena, name));
        rest = view_from(rest, DESCRIPTION + (size + WORD - 1) / WORD * WORD);
    }
}

static void read_unexported(const ElfFile *file)
{
    ElfSymbols symbols = elf_symbols(file, SHT_SYMTAB);
    for (size_t i = 1; i < symbols.count; i++) {
        ElfSymbol symbol = elf_symbol(file, &symbols, i);
        if (symbol.section && *symbol.name &&
            !(elf_describe(file, &symbol).flags & SYMBOL_EXPORTED))
            vec_push(file->reading->arena, &file->reading->object->unexported, symbol.name);
    }
}

bool elf_read_image(const ElfFile *file)
{
    const Reading *reading = file->reading;
    reading->object->kind = file->header.e_type == ET_EXEC ? OBJECT_EXECUTABLE : OBJECT_SHARED;
    const ElfSection *dynamic = elf_find_section(file, SHT_DYNAMIC);
    if (dynamic)
        read_dynamic_section(file, dynamic);
    else if (reading->object->kind == OBJECT_SHARED)
        return reading_fail(reading, "this file has no dynamic section: it is damaged, or holds "
                                     "only debug information");
    for (size_t i = 0; i < file->sections.count; i++)
        if (text_equal(file->sections.items[i].name, LAZY_NOTE_SECTION))
            read_lazy_parts(file, i);
    if (!reading->options.symbols_only)
        read_unexported(file);
    if (!read_dynamic_symbols(file))
        return false;
    for (size_t i = 1; reading->object->sizes[SECTION_GPU] && i < file->sections.count; i++)
        if (text_equal(file->sections.items[i].name, ".rodata"))
            gpu_mark_linked_kernels(reading, elf_section_bytes(file, i));
    return true;
}
