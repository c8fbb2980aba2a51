#include "split/coff/library.h"

#include <inttypes.h>

#include "obj/demangle.h"

// One member's relocations, on their way to their winners.
typedef struct {
    CoffLibrary *library;
    CoffMember *member;
    Arena *scratch;
    Numbers waiting;     // sections
    Map added;           // by name: the index of an undefined symbol
    CoffEntity **locals; // by symbol
} Connector;

GlueOffer coff_offer(CoffLibrary *library, CoffEntity *entity)
{
    Strings *offers = &library->files[entity->file].glue.offers;
    if (entity->offer == NONE) {
        entity->offer = (uint32_t)offers->count;
        vec_push(library->arena, offers, coff_link_name(library, entity));
    }
    return (GlueOffer){entity->file, entity->offer};
}

// The offset of a slot among a file's, and of the jump through it.
static int64_t slot_for(CoffLibrary *library, uint32_t file, CoffEntity *entity, int64_t addend)
{
    Arena *arena = library->arena;
    CoffFilePlan *plan = &library->files[file];
    GlueOffer offer = coff_offer(library, entity);
    const char *key = text_format(arena, "%x %x %" PRIx64, offer.file, offer.index, addend);
    int64_t **known = (int64_t **)map_slot(arena, &plan->slots, key);
    if (!*known) {
        *known = NEW(arena, int64_t);
        **known = (int64_t)plan->glue.slots.count * GLUE_STRIDE;
        vec_push(arena, &plan->glue.slots, (GlueSlot){offer, addend, NULL});
    }
    return **known;
}

void coff_add_jump(CoffLibrary *library, CoffEntity *entity, const char *name)
{
    GlueSlot slot = {coff_offer(library, entity), 0, name};
    vec_push(library->arena, &library->files[library->umbrella].glue.slots, slot);
}

static uint32_t refer(Connector *connector, const char *name)
{
    uint32_t **known = (uint32_t **)map_slot(connector->scratch, &connector->added, name);
    if (!*known) {
        *known = NEW(connector->scratch, uint32_t);
        **known = module_refer(&connector->member->module, name);
    }
    return **known;
}

static CoffEntity *local_entity(Connector *connector, uint32_t index)
{
    CoffMember *member = connector->member;
    const ModuleSymbol *symbol = &member->module.symbols.items[index];
    if (!connector->locals[index]) {
        connector->locals[index] = NEW(connector->scratch, CoffEntity);
        *connector->locals[index] =
            (CoffEntity){symbol->name,
                         member,
                         index,
                         index,
                         RANK_STRONG,
                         0,
                         member->file_of[symbol->section],
                         module_section_of(&member->module, symbol)->flags & COFF_CODE,
                         .offer = NONE};
    }
    return connector->locals[index];
}

// Microsoft's compiler also reaches its own arrays from __ImageBase.
static bool counts_from_image_base(const ModuleSection *section)
{
    return section->flags & COFF_CODE &&
           vec_any(section->relocations, relocation, relocation.type == COFF_ADDR32NB);
}

// A linker gives each file its own copy of these, where the merged DLL has one: the list of
// destructors, the rest of the static runtime, and the jump that is an imported function's address.
static bool needs_one_copy(const CoffLibrary *library, const ModuleSection *section,
                           const char *name, CoffReach reach)
{
    const MergedLink *link = library->job->link;
    Strings stateful = STRINGS("atexit", "_onexit", "at_quick_exit", "__cxa_atexit", "__tlregdtor",
                               "__dso_handle");
    if (reach == COFF_REACH_NEAR || reach == COFF_REACH_HANDLER || text_starts(name, "__imp_"))
        return false;
    if (text_equal(name, "__ImageBase") || text_equal(name, "__image_base__"))
        return !counts_from_image_base(section);
    const Name *known = graph_find(link->graph, name);
    const Definition *provider = known && known->imports ? known->imports->provider : NULL;
    if (strings_contain(stateful, name) || map_get(&link->beside_imports, name) ||
        (provider && text_starts(provider->node->name, "libmingw")))
        return true;
    // MinGW's linkers patch in the true address of imported data.
    return reach != COFF_REACH_CALL &&
           (link->is_microsoft || (provider && provider->symbol->kind == SYMBOL_FUNCTION));
}

static CoffEntity *hosted_entity(CoffLibrary *library, const char *name)
{
    CoffEntity **entity = (CoffEntity **)map_slot(library->arena, &library->hosted, name);
    if (!*entity) {
        *entity = NEW(library->arena, CoffEntity);
        **entity = (CoffEntity){name, .file = library->umbrella, .link_name = name, .offer = NONE};
    }
    return *entity;
}

// Keeps a COMDAT section that lost, for this object's own use.
static void revive(Connector *connector, uint32_t section, uint32_t file)
{
    CoffMember *member = connector->member;
    member->file_of[section] = file;
    module_make_plain(&member->module.sections.items[section]);
    vec_push(connector->scratch, &connector->waiting, section);
}

static bool refuse(const Connector *connector, const char *name)
{
    Diags *diags = connector->library->job->diags;
    diag_error(diags, IN_FILE(connector->member->unit->label),
               "this reaches %s in a way that cannot lead into another DLL",
               demangle(diags->arena, name));
    diag_help(diags, "keep it with the file that defines it, with --together");
    return false;
}

static void patch_at_load(Connector *connector, ModuleSection *section,
                          ModuleRelocation *relocation, CoffEntity *entity)
{
    CoffLibrary *library = connector->library;
    Module *module = &connector->member->module;
    uint32_t index = (uint32_t)(section - module->sections.items);
    if (!(section->flags & COFF_WRITABLE))
        module_make_writable(module, section);
    CoffEntity *start = local_entity(connector, section->symbol);
    GluePatch patch = {coff_offer(library, entity), coff_link_name(library, start),
                       relocation->offset};
    vec_push(library->arena, &library->files[connector->member->file_of[index]].glue.patches,
             patch);
    relocation->symbol = NONE;
}

static bool cross(Connector *connector, ModuleSection *section, ModuleRelocation *relocation,
                  uint32_t file, CoffEntity *entity)
{
    CoffReach reach = module_reach(section, relocation);
    if (reach == COFF_REACH_NEAR || (reach == COFF_REACH_HANDLER && !entity->is_code))
        return refuse(connector, entity->name);
    if (reach == COFF_REACH_POINTER) {
        patch_at_load(connector, section, relocation, entity);
        return true;
    }
    int64_t addend = module_addend(section, relocation);
    module_set_addend(section, relocation, slot_for(connector->library, file, entity, addend));
    relocation->symbol = refer(connector, reach == COFF_REACH_ADDRESS ? GLUE_SLOTS : GLUE_JUMPS);
    if (reach == COFF_REACH_ADDRESS)
        module_load_instead(section, relocation);
    return true;
}

// A use, through dllimport, of what the library itself defines.
static bool connect_import(Connector *connector, ModuleSection *section,
                           ModuleRelocation *relocation, uint32_t file, CoffEntity *entity)
{
    if (relocation->type != COFF_REL32 || !view_holds(view_of(buffer_bytes(&section->bytes), NULL),
                                                      relocation->offset, sizeof(uint32_t)))
        return refuse(connector, entity->name);
    module_set_addend(section, relocation,
                      module_addend(section, relocation) +
                          slot_for(connector->library, file, entity, 0));
    relocation->symbol = refer(connector, GLUE_SLOTS);
    return true;
}

// The entity that a symbol stands for; NULL if it is the linker's to find, or is in a lost copy.
static CoffEntity *target_of(Connector *connector, const ModuleSection *section,
                             const ModuleRelocation *relocation, CoffEntity *winner)
{
    CoffMember *member = connector->member;
    const ModuleSymbol *symbol = &member->module.symbols.items[relocation->symbol];
    CoffReach reach = module_reach(section, relocation);
    if (winner)
        return winner;
    if (symbol->section && symbol->section != MODULE_ABSOLUTE)
        return member->file_of[symbol->section] == NONE
                   ? NULL
                   : local_entity(connector, relocation->symbol);
    if (!symbol->section && symbol->storage == COFF_EXTERNAL && reach != COFF_REACH_DEBUG &&
        needs_one_copy(connector->library, section, symbol->name, reach))
        return hosted_entity(connector->library, symbol->name);
    return NULL;
}

static bool connect(Connector *connector, uint32_t index, ModuleRelocation *relocation)
{
    CoffLibrary *library = connector->library;
    CoffMember *member = connector->member;
    Module *module = &member->module;
    ModuleSection *section = &module->sections.items[index];
    ModuleSymbol symbol = module->symbols.items[relocation->symbol];
    CoffReach reach = module_reach(section, relocation);
    uint32_t file = member->file_of[index];
    bool is_global = symbol.storage == COFF_EXTERNAL || symbol.storage == COFF_WEAK_EXTERNAL;
    CoffEntity *winner = is_global ? coff_find(library, symbol.name) : NULL;
    const ModuleSection *own = module_section_of(module, &symbol);
    bool is_lost = member->file_of[own - module->sections.items] == NONE;
    if (reach == COFF_REACH_DEBUG) {
        if (is_lost || !symbol.section)
            relocation->symbol = NONE;
        return true;
    }
    bool must_be_here = reach == COFF_REACH_NEAR || reach == COFF_REACH_HANDLER;
    if (is_global && symbol.section && !own->is_dropped &&
        (!winner ||
         (winner->file != file && must_be_here && module_is_constant(module, &symbol)))) {
        if (is_lost)
            revive(connector, symbol.section, file);
        winner = NULL;
    }
    const char *imported = is_global && !winner ? text_after(symbol.name, "__imp_") : NULL;
    CoffEntity *own_import = imported ? coff_find(library, imported) : NULL;
    if (own_import)
        return connect_import(connector, section, relocation, file, own_import);
    CoffEntity *entity = target_of(connector, section, relocation, winner);
    if (!entity)
        return !is_lost || !(section->flags & COFF_CODE) || refuse(connector, symbol.name);
    if (entity->file != file)
        return cross(connector, section, relocation, file, entity);
    relocation->symbol = entity->member == member
                             ? entity->symbol
                             : refer(connector, coff_link_name(library, entity));
    return true;
}

// An undefined symbol that no relocation uses is there to pull something in.
static void keep_bare_references(const Connector *connector, size_t symbol_count)
{
    Module *module = &connector->member->module;
    bool *is_used = NEW_ARRAY(connector->scratch, bool, symbol_count);
    EACH_REF (section, module->sections)
        EACH (relocation, section->relocations)
            is_used[relocation.symbol] = true;
    for (size_t i = 0; i < symbol_count; i++) {
        ModuleSymbol *symbol = &module->symbols.items[i];
        bool is_bare = !symbol->section && symbol->storage == COFF_EXTERNAL && !is_used[i] &&
                       !coff_find(connector->library, symbol->name);
        bool is_note = symbol->section == MODULE_ABSOLUTE && *symbol->name == '@';
        symbol->is_pinned |= is_bare || is_note;
    }
}

static bool connect_member(CoffLibrary *library, CoffMember *member, Arena *scratch)
{
    Module *module = &member->module;
    size_t symbol_count = module->symbols.count;
    Connector connector = {library, member, scratch,
                           .locals = NEW_ARRAY(scratch, CoffEntity *, symbol_count)};
    keep_bare_references(&connector, symbol_count);
    for (uint32_t i = 1; i < module->sections.count; i++)
        if (member->file_of[i] != NONE)
            vec_push(scratch, &connector.waiting, i);
    for (size_t i = 0; i < connector.waiting.count; i++) {
        uint32_t index = connector.waiting.items[i];
        ModuleSection *section = &module->sections.items[index];
        EACH_REF (relocation, section->relocations)
            if (!connect(&connector, index, relocation))
                return false;
        vec_filter(&section->relocations, relocation, relocation.symbol != NONE);
    }
    return true;
}

bool coff_connect(CoffLibrary *library)
{
    EACH_REF (member, library->members) {
        Arena scratch = {0};
        bool is_connected = connect_member(library, member, &scratch);
        arena_free(&scratch);
        if (!is_connected)
            return false;
    }
    return true;
}
