#include "obj/dwarf/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/path.h"
#include "obj/cxx_name.h"
#include "obj/dwarf/wrap.h"
#include "obj/view.h"

// Damaged entries can refer to each other in a circle.
enum { MOST_DEPTH = 64 };

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EACH_CHILD(child, parent)                                                                \
    for (Dwarf_Die child, *child##_at = dwarf_child(parent, &child) ? NULL : &child; child##_at; \
         child##_at = dwarf_siblingof(&child, &child) ? NULL : &child)
// NOLINTEND(bugprone-macro-parentheses)

struct DebugInfo {
    Arena *arena;
    VEC(Dwarf_Die) units;
    StructLayouts records;
    Map by_name, by_layout, by_entry; // to StructLayouts
    Map definitions;                  // by symbol, to a Dwarf_Die
};

static const char *key_of(Arena *arena, const Dwarf_Die *entry)
{
    return text_format(arena, "%p", entry->addr);
}

static bool follow(Dwarf_Die *entry, unsigned name, Dwarf_Die *target)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(entry, name, &attribute), target);
}

static bool read_number(Dwarf_Die *entry, unsigned name, Dwarf_Word *value)
{
    Dwarf_Attribute attribute;
    return !dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), value);
}

// A constant, or an expression that is only a constant.
static bool read_position(Dwarf_Die *entry, unsigned name, Dwarf_Word *value)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    if (!dwarf_attr(entry, name, &attribute) ||
        dwarf_getlocation(&attribute, &operations, &count) || count != 1)
        return false;
    *value = operations->number;
    return true;
}

// NULL if it has neither a linkage name nor a plain one.
static const char *symbol_of(Dwarf_Die *entry)
{
    Dwarf_Attribute attribute;
    const char *name =
        dwarf_formstring(dwarf_attr_integrate(entry, DW_AT_linkage_name, &attribute));
    return name ? name : dwarf_diename(entry);
}

// Not dwarf_decl_file, which in older releases fails for file 0 of DWARF 5.
static Place place_of(Dwarf_Die *entry)
{
    Dwarf_Word file, line;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (!read_number(entry, DW_AT_decl_file, &file) ||
        !read_number(entry, DW_AT_decl_line, &line) || !dwarf_diecu(entry, &unit, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL))
        return NOWHERE;
    return (Place){dwarf_filesrc(files, file, NULL, NULL), (unsigned)line};
}

static bool is_record(Dwarf_Die *entry)
{
    int tag = dwarf_tag(entry);
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

// The entry's type, past typedefs and qualifiers.
static bool plain_type(Dwarf_Die *entry, Dwarf_Die *type)
{
    return follow(entry, DW_AT_type, type) && !dwarf_peel_type(type, type);
}

// DWARF 4 counts a bit-field from the top of its storage unit.
static uint64_t bit_position(Dwarf_Die *member)
{
    Dwarf_Word bytes = 0, bits = 0, width, unit;
    if (read_number(member, DW_AT_data_bit_offset, &bits))
        return bits;
    read_position(member, DW_AT_data_member_location, &bytes);
    if (read_number(member, DW_AT_bit_offset, &bits) &&
        read_number(member, DW_AT_bit_size, &width) && read_number(member, DW_AT_byte_size, &unit))
        bits = 8 * unit - bits - width;
    return 8 * bytes + bits;
}

// The members of an unnamed struct or union count as the record's own.
static void add_fields(Arena *arena, StructLayout *record, Dwarf_Die *entry, uint64_t start,
                       unsigned depth)
{
    EACH_CHILD (child, entry) {
        int tag = dwarf_tag(&child);
        const char *name = dwarf_diename(&child);
        Dwarf_Word slot;
        Dwarf_Die type;
        if (tag == DW_TAG_subprogram && name && *name != '~' &&
            read_position(&child, DW_AT_vtable_elem_location, &slot))
            vec_push(arena, &record->fields, (Field){symbol_of(&child), slot, true});
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
            dwarf_hasattr(&child, DW_AT_declaration) || dwarf_hasattr(&child, DW_AT_artificial) ||
            !plain_type(&child, &type))
            continue;
        name = tag == DW_TAG_member ? name : dwarf_diename(&type);
        if (name)
            vec_push(arena, &record->fields, (Field){name, start + bit_position(&child), false});
        else if (is_record(&type) && depth < MOST_DEPTH)
            add_fields(arena, record, &type, start + bit_position(&child), depth + 1);
    }
}

static void add_record(DebugInfo *info, const char *name, Dwarf_Die *entry)
{
    Arena *arena = info->arena;
    Dwarf_Word size;
    if (dwarf_hasattr(entry, DW_AT_declaration) || !read_number(entry, DW_AT_byte_size, &size))
        return;
    StructLayout *record = NEW(arena, StructLayout);
    *record = (StructLayout){name, size, .place = place_of(entry)};
    add_fields(arena, record, entry, 0, 0);
    // A sum, since a compiler may list a class's functions in any order.
    record->digest = (TypeDigest){text_hash(name, strlen(name)), size};
    EACH (field, record->fields)
        record->digest.layout +=
            text_hash(field.name, strlen(field.name)) * (2 * field.position + 1);
    // In a linked file each source describes the type again, or has another of the same name.
    const char *key = text_format(arena, "%s %" PRIx64, name, (uint64_t)record->digest.layout);
    void **first = map_slot(arena, &info->by_layout, key);
    if (!*first) {
        *first = record;
        vec_push(arena, &info->records, record);
    }
    if (!map_get(&info->by_name, name))
        map_put(arena, &info->by_name, name, record);
    map_put(arena, &info->by_entry, key_of(arena, entry), *first);
}

static void add_definition(DebugInfo *info, Dwarf_Die *entry)
{
    bool is_defined = dwarf_hasattr(entry, DW_AT_low_pc) || dwarf_hasattr(entry, DW_AT_ranges) ||
                      dwarf_hasattr(entry, DW_AT_location);
    const char *symbol = is_defined ? symbol_of(entry) : NULL;
    if (!symbol || cxx_name_is_standard(symbol))
        return;
    // In a linked file, a static may have an export's name.
    if (map_get(&info->definitions, symbol) && !dwarf_hasattr_integrate(entry, DW_AT_external))
        return;
    Dwarf_Die *copy = NEW(info->arena, Dwarf_Die);
    *copy = *entry;
    map_put(info->arena, &info->definitions, symbol, copy);
}

static bool is_reserved(const char *name)
{
    return text_equal(name, "std") || text_starts(name, "__");
}

// What has no name is private to the file, unless a typedef names it.
static void index_scope(DebugInfo *info, Dwarf_Die *scope, const char *prefix, unsigned depth)
{
    EACH_CHILD (child, scope) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_variable)
            add_definition(info, &child);
        if (tag != DW_TAG_namespace && tag != DW_TAG_typedef && !is_record(&child))
            continue;
        const char *name = dwarf_diename(&child);
        if (!name || is_reserved(name) || strstr(name, "(anonymous") || strstr(name, "lambda"))
            continue;
        Dwarf_Die type = child;
        if (tag == DW_TAG_typedef &&
            !(follow(&child, DW_AT_type, &type) && is_record(&type) && !dwarf_diename(&type)))
            continue;
        name = text_concat(info->arena, prefix, name);
        if (tag != DW_TAG_namespace)
            add_record(info, name, &type);
        if (tag != DW_TAG_typedef && depth < MOST_DEPTH)
            index_scope(info, &child, text_concat(info->arena, name, "::"), depth + 1);
    }
}

static void close_session(void *session)
{
    dwfl_end(session);
}

// The library's own search for a separate debug file may go to the network.
// NOLINTNEXTLINE(readability-function-size, readability-non-const-parameter)
static int find_nothing(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                        const char *file, const char *link, GElf_Word checksum, char **found)
{
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum,
        (void)found;
    return -1;
}

static Dwfl *open_session(Arena *arena)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_nothing,
                                             .section_address = dwfl_offline_section_address};
    Dwfl *session = dwfl_begin(&callbacks);
    arena_defer(arena, close_session, session);
    return session;
}

// libdwfl applies the relocations.
static DebugInfo *read_module(Arena *arena, Dwfl *session, Dwfl_Module *module)
{
    Dwarf_Addr bias;
    Dwarf *dwarf = module && !dwfl_report_end(session, NULL, NULL)
                       ? dwfl_module_getdwarf(module, &bias)
                       : NULL;
    if (!dwarf)
        return NULL;
    DebugInfo *info = NEW(arena, DebugInfo);
    info->arena = arena;
    Dwarf_Die entry, split;
    for (Dwarf_CU *unit = NULL; !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &entry, &split);) {
        vec_push(arena, &info->units, split.addr ? split : entry);
        index_scope(info, &vec_last(info->units), "", 0);
    }
    return info;
}

DebugInfo *debug_info_open(Arena *arena, const char *path)
{
    Bytes bytes;
    if (!file_map(arena, path, &bytes, NULL))
        return NULL;
    if (!BYTES_START(bytes, ELFMAG))
        return debug_info_open_member(arena, path, bytes);
    Dwfl *session = open_session(arena);
    return read_module(arena, session, dwfl_report_offline(session, path, path, -1));
}

// Relocations are applied in place, so libdwfl gets a copy, aligned as a file's start is.
DebugInfo *debug_info_open_member(Arena *arena, const char *path, Bytes member)
{
    Bytes elf = BYTES_START(member, ELFMAG) ? member : dwarf_wrap(arena, member);
    if (!elf.size)
        return NULL;
    char *copy = (char *)NEW_ARRAY(arena, uint64_t, elf.size / sizeof(uint64_t) + 1);
    memcpy(copy, elf.data, elf.size);
    Dwfl *session = open_session(arena);
    return read_module(arena, session,
                       dwfl_report_offline_memory(session, path, path, copy, elf.size));
}

StructLayouts debug_info_records(const DebugInfo *info)
{
    return info->records;
}

const StructLayout *debug_info_record(const DebugInfo *info, const char *name)
{
    return map_get(&info->by_name, name);
}

// A complete constructor or destructor is often only an alias of the base one, with no entry.
static Dwarf_Die *find_definition(DebugInfo *info, const char *symbol)
{
    Dwarf_Die *found = map_get(&info->definitions, symbol);
    for (const char *at = symbol; !found && (at = strpbrk(at, "CD")); at++) {
        if (at[1] != '1')
            continue;
        char *base = text_copy(info->arena, symbol);
        base[at + 1 - symbol] = '2';
        found = map_get(&info->definitions, base);
    }
    return found;
}

// Whether a value of the parent's type gives access to one of the child's. Of a standard type, only
// the template arguments count.
static bool leads_on(Dwarf_Die *child)
{
    int tag = dwarf_tag(child);
    if (tag == DW_TAG_subprogram)
        return dwarf_hasattr(child, DW_AT_vtable_elem_location);
    return tag == DW_TAG_formal_parameter || tag == DW_TAG_inheritance ||
           tag == DW_TAG_template_type_parameter ||
           (tag == DW_TAG_member && !dwarf_hasattr(child, DW_AT_declaration));
}

StructLayouts debug_info_reached(DebugInfo *info, const char *symbol, const DebugInfo *user)
{
    Arena scratch = {0};
    StructLayouts reached = {0};
    Map seen = {0};
    VEC(Dwarf_Die) queue = {0};
    const Dwarf_Die *definition = find_definition(info, symbol);
    if (definition)
        vec_push(&scratch, &queue, *definition);
    for (size_t i = 0; i < queue.count; i++) {
        Dwarf_Die entry = queue.items[i], type;
        const char *key = key_of(&scratch, &entry);
        if (!map_add(&scratch, &seen, key))
            continue;
        const StructLayout *record = map_get(&info->by_entry, key);
        if (record && !debug_info_record(user, record->name))
            continue;
        if (record)
            vec_push(info->arena, &reached, record);
        if (follow(&entry, DW_AT_type, &type))
            vec_push(&scratch, &queue, type);
        EACH_CHILD (child, &entry)
            if (leads_on(&child))
                vec_push(&scratch, &queue, child);
    }
    arena_free(&scratch);
    return reached;
}

static bool holds(DebugInfo *info, Dwarf_Die *scope, const StructLayout *record, unsigned depth)
{
    EACH_CHILD (child, scope) {
        int tag = dwarf_tag(&child);
        Dwarf_Die type;
        bool has_storage = tag == DW_TAG_variable || tag == DW_TAG_member ||
                           tag == DW_TAG_inheritance || tag == DW_TAG_array_type ||
                           tag == DW_TAG_formal_parameter;
        if (has_storage && !dwarf_hasattr(&child, DW_AT_declaration) && plain_type(&child, &type) &&
            is_record(&type) && map_get(&info->by_entry, key_of(info->arena, &type)) == record)
            return true;
        if (depth < MOST_DEPTH && holds(info, &child, record, depth + 1))
            return true;
    }
    return false;
}

bool debug_info_holds(DebugInfo *info, const StructLayout *record)
{
    return vec_any(info->units, unit, holds(info, &unit, record, 0));
}

static bool has_type(DebugInfo *info, Dwarf_Die *entry, const StructLayout *record)
{
    Dwarf_Die type;
    return plain_type(entry, &type) &&
           map_get(&info->by_entry, key_of(info->arena, &type)) == record;
}

bool debug_info_passes(DebugInfo *info, const char *symbol, const StructLayout *record)
{
    Dwarf_Die *function = find_definition(info, symbol);
    if (!function || dwarf_tag(function) != DW_TAG_subprogram)
        return false;
    EACH_CHILD (child, function)
        if (dwarf_tag(&child) == DW_TAG_formal_parameter && has_type(info, &child, record))
            return true;
    return has_type(info, function, record);
}

Place debug_info_origin(DebugInfo *info, const char *symbol)
{
    Dwarf_Die *definition = find_definition(info, symbol);
    return definition ? place_of(definition) : NOWHERE;
}

// One header may be reached by several paths, so its folder is left out. A template's instance may
// be placed at its declaration or at its definition, as the compiler met them, so it has no origin.
static uint32_t hash_origin(DebugInfo *info, const char *symbol)
{
    Place place = cxx_name_is_instance(symbol) ? NOWHERE : debug_info_origin(info, symbol);
    if (!place.file)
        return 0;
    const char *file = path_base(place.file);
    return (uint32_t)text_hash(file, strlen(file)) + place.line;
}

void debug_info_digest(Arena *arena, Object *object, Bytes bytes)
{
    Arena scratch = {0};
    DebugInfo *info = object->member || object->format != FORMAT_ELF
                          ? debug_info_open_member(&scratch, object->path, bytes)
                          : debug_info_open(&scratch, object->path);
    for (size_t i = 0; info && i < info->records.count; i++)
        vec_push(arena, &object->behaviour.types, info->records.items[i]->digest);
    EACH_REF (symbol, object->symbols)
        if (info && symbol->fingerprint)
            symbol->fingerprint->origin = hash_origin(info, symbol->name);
    arena_free(&scratch);
}
