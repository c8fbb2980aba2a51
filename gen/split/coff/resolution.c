#include "split/coff/library.h"

#include "base/parallel.h"
#include "obj/synthetic.h"

// winpthreads reads its own TLS callback, which is bound for the umbrella. A copy serves as well.
static void copy_hook_if_read(Module *module, size_t reader, ModuleRelocation *relocation)
{
    const ModuleSection *section = &module->sections.items[reader];
    ModuleSymbol symbol = module->symbols.items[relocation->symbol];
    ModuleSection hooks = *module_section_of(module, &symbol);
    if (!(section->flags & COFF_CODE) || hooks.relocations.count != 1 || hooks.bytes.size != 8 ||
        !coff_is_for_loader(hooks.name) || module_reach(section, relocation) != COFF_REACH_NEAR ||
        module_addend(section, relocation) > 0)
        return;
    uint32_t copy = module_add_section(module, ".rdata", MODULE_CONSTANTS);
    ModuleRelocation hook = hooks.relocations.items[0];
    module_emit_address(module, copy, hook.type, hook.symbol,
                        (uint64_t)module_addend(&hooks, &hook));
    relocation->symbol = module->sections.items[copy].symbol;
}

static void read_member(void *context, size_t index, Worker worker)
{
    CoffLibrary *library = context;
    CoffMember *member = &library->members.items[index];
    member->unit = library->job->link->units.items[index];
    member->part = library->job->part_of[index];
    // Later passes add to the module, so it needs an arena that outlives the worker.
    Arena *arena = arena_child(worker.arena);
    Module *module = &member->module;
    if (!module_read(arena, member->unit->label, member->unit->object->bytes, module, worker.diags))
        return;
    for (size_t i = 0; i < module->sections.count; i++)
        EACH_REF (relocation, module->sections.items[i].relocations)
            copy_hook_if_read(module, i, relocation);
}

static const char *key_of(const Module *module, const ModuleSection *section)
{
    bool has_copies = section->key != NONE && section->selection != COFF_SELECT_NO_DUPLICATES;
    return has_copies && !section->is_dropped ? module->symbols.items[section->key].name : NULL;
}

static Map choose_copies(const CoffLibrary *library, Arena *scratch)
{
    Map chosen = {0};
    EACH_REF (member, library->members) {
        EACH_REF (section, member->module.sections) {
            const char *key = key_of(&member->module, section);
            if (!key || synthetic_is_per_image(key))
                continue;
            ModuleSection **best = (ModuleSection **)map_slot(scratch, &chosen, key);
            if (!*best ||
                (section->selection == COFF_SELECT_LARGEST && section->size > (*best)->size))
                *best = section;
        }
    }
    return chosen;
}

static bool loses(const Module *module, const ModuleSection *section, const Map *chosen)
{
    for (size_t left = module->sections.count; section->leader && left; left--)
        section = &module->sections.items[section->leader];
    const char *key = key_of(module, section);
    return section->is_dropped || (key && map_get(chosen, key) != section);
}

// GNU ld keeps a section whether or not it keeps the one that that is associated with.
static void ignore_associations(Module *module)
{
    EACH_REF (section, module->sections)
        if (section->selection == COFF_SELECT_ASSOCIATIVE)
            module_make_plain(section);
}

static void place_sections(const CoffLibrary *library, CoffMember *member, const Map *chosen)
{
    Module *module = &member->module;
    if (library->job->link->node->linker == LINKER_BFD)
        ignore_associations(module);
    member->file_of = numbers_filled(library->arena, module->sections.count, member->part);
    for (size_t i = 1; i < module->sections.count; i++) {
        const ModuleSection *section = &module->sections.items[i];
        if (section->is_dropped || loses(module, section, chosen))
            member->file_of[i] = NONE;
        else if (coff_is_for_loader(section->name))
            member->file_of[i] = library->umbrella;
    }
}

// Only a pinned definition stays external in the object's copy.
static void demote(const CoffEntity *loser)
{
    loser->member->module.symbols.items[loser->declared].is_pinned = false;
}

static void define(CoffLibrary *library, CoffEntity entity)
{
    CoffEntity **winner = (CoffEntity **)map_slot(library->arena, &library->winners, entity.name);
    entity.member->module.symbols.items[entity.declared].is_pinned = true;
    if (!*winner) {
        *winner = NEW(library->arena, CoffEntity);
        **winner = entity;
        vec_push(library->arena, &library->entities, *winner);
        return;
    }
    uint32_t size = entity.size > (*winner)->size ? entity.size : (*winner)->size;
    demote(entity.rank > (*winner)->rank ? *winner : &entity);
    if (entity.rank > (*winner)->rank)
        **winner = entity;
    (*winner)->size = size;
}

static void add_definition(CoffLibrary *library, CoffMember *member, uint32_t index)
{
    const Module *module = &member->module;
    const ModuleSymbol *declared = &module->symbols.items[index];
    bool is_weak = declared->storage == COFF_WEAK_EXTERNAL;
    const ModuleSymbol *symbol = is_weak ? &module->symbols.items[declared->fallback] : declared;
    const ModuleSection *section = module_section_of(module, symbol);
    uint32_t file = member->file_of[section - module->sections.items];
    bool is_common = !symbol->section && symbol->value && !is_weak;
    if (is_weak && !symbol->section && !map_get(&library->alternates, declared->name))
        map_put(library->arena, &library->alternates, declared->name, (void *)symbol->name);
    if (file == NONE || (!symbol->section && !is_common) ||
        (is_weak && symbol->section == MODULE_ABSOLUTE))
        return;
    CoffRank rank = is_weak                   ? RANK_WEAK
                    : is_common               ? RANK_COMMON
                    : key_of(module, section) ? RANK_COMDAT
                                              : RANK_STRONG;
    define(library, (CoffEntity){declared->name, member, (uint32_t)(symbol - module->symbols.items),
                                 index, rank, is_common ? symbol->value : 0, file,
                                 section->flags & COFF_CODE, .offer = NONE});
}

bool coff_resolve(CoffLibrary *library)
{
    const Job *job = library->job;
    size_t count = job->link->units.count;
    library->members.items = NEW_ARRAY(library->arena, CoffMember, count);
    library->members.count = count;
    if (!parallel_run(library->arena, (Tasks){count, read_member, library, job->threads, NULL},
                      job->diags))
        return false;
    Arena scratch = {0};
    Map chosen = choose_copies(library, &scratch);
    EACH_REF (member, library->members)
        place_sections(library, member, &chosen);
    arena_free(&scratch);
    EACH_REF (member, library->members) {
        for (uint32_t i = 0; i < member->module.symbols.count; i++) {
            uint8_t storage = member->module.symbols.items[i].storage;
            if (storage == COFF_EXTERNAL || storage == COFF_WEAK_EXTERNAL)
                add_definition(library, member, i);
        }
    }
    EACH (entity, library->entities)
        if (entity->rank == RANK_COMMON)
            entity->member->module.symbols.items[entity->symbol].value = entity->size;
    return true;
}

CoffEntity *coff_find(const CoffLibrary *library, const char *name)
{
    CoffEntity *entity = map_get(&library->winners, name);
    for (size_t left = library->alternates.count;
         !entity && left && (name = map_get(&library->alternates, name)); left--)
        entity = map_get(&library->winners, name);
    return entity;
}

// A dot would make a forwarder of a name in a .def file. A part's own startup code must not find
// DllMain.
const char *coff_link_name(CoffLibrary *library, CoffEntity *entity)
{
    if (entity->link_name)
        return entity->link_name;
    Module *module = &entity->member->module;
    ModuleSymbol symbol = module->symbols.items[entity->symbol];
    bool is_main = text_equal(symbol.name, "DllMain");
    if (!symbol.section ||
        (symbol.is_pinned && entity->rank != RANK_WEAK && !is_main && !strchr(symbol.name, '.')))
        return entity->link_name = symbol.name;
    if (is_main)
        demote(entity);
    symbol.name = text_format(library->arena, "cleave_%td_%u",
                              entity->member - library->members.items, entity->symbol);
    symbol.storage = COFF_EXTERNAL;
    symbol.is_pinned = true;
    if (map_add(library->arena, &library->aliases, symbol.name))
        module_add_symbol(module, symbol);
    return entity->link_name = symbol.name;
}
