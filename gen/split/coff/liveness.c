// When lld drops an inline variable that nothing uses, it drops the initialiser that is associated
// with it. The umbrella's linker cannot see that, so its search is done here: from the exports and
// every section that is no COMDAT, along the relocations and the associations.
#include "split/coff/library.h"

#include <strings.h>

typedef struct {
    size_t member;
    uint32_t section;
} MemberSection;

typedef struct {
    CoffLibrary *library;
    Arena *scratch;
    bool **is_live; // by member and section
    VEC(MemberSection) waiting;
} CoffMarker;

static bool drops_dead_code(const CoffLibrary *library)
{
    const MergedLink *link = library->job->link;
    if (!link->is_microsoft)
        return link->node->linker != LINKER_BFD && link->line.policy.drops_dead_code;
    bool drops = !flag_rules_value(library->arena, link, "debug");
    EACH_REF (argument, link->line.arguments) {
        const char *word = argument->words.items[0];
        if (strncasecmp(word + 1, "opt:", strlen("opt:")) == 0 && strcasestr(word, "ref"))
            drops = !strcasestr(word, "noref");
    }
    return drops;
}

static void mark(CoffMarker *marker, const CoffMember *member, uint32_t section)
{
    MemberSection site = {(size_t)(member - marker->library->members.items), section};
    if (section == MODULE_ABSOLUTE || member->file_of[section] == NONE ||
        marker->is_live[site.member][section])
        return;
    marker->is_live[site.member][section] = true;
    vec_push(marker->scratch, &marker->waiting, site);
}

static void mark_entity(CoffMarker *marker, const CoffEntity *entity)
{
    if (entity)
        mark(marker, entity->member, entity->member->module.symbols.items[entity->symbol].section);
}

static void mark_roots(CoffMarker *marker)
{
    const CoffLibrary *library = marker->library;
    EACH_REF (member, library->members)
        for (uint32_t i = 1; i < member->module.sections.count; i++)
            if (!(member->module.sections.items[i].flags & (COFF_COMDAT | COFF_DISCARDED)))
                mark(marker, member, i);
    EACH_REF (export, library->exports.exports)
        mark_entity(marker, coff_find(library, export->target));
    // So far, only what the command or the startup code asks for has been offered.
    EACH (entity, library->entities)
        if (entity->offer != NONE)
            mark_entity(marker, entity);
}

static void follow(CoffMarker *marker, MemberSection site, const Lists *followers)
{
    const CoffMember *member = &marker->library->members.items[site.member];
    const ModuleSection *section = &member->module.sections.items[site.section];
    EACH (follower, lists_get(followers, site.section))
        mark(marker, member, follower);
    if (section->flags & COFF_DISCARDED)
        return;
    EACH (relocation, section->relocations) {
        const ModuleSymbol *symbol = &member->module.symbols.items[relocation.symbol];
        const CoffEntity *winner =
            symbol->storage == COFF_STATIC ? NULL : coff_find(marker->library, symbol->name);
        if (winner)
            mark_entity(marker, winner);
        else if (symbol->section != MODULE_ABSOLUTE && member->file_of[symbol->section] == NONE)
            EACH (inner, member->module.sections.items[symbol->section].relocations) // a .refptr
                mark_entity(marker, coff_find(marker->library,
                                              member->module.symbols.items[inner.symbol].name));
        else
            mark(marker, member, symbol->section);
    }
}

static Lists list_followers(Arena *scratch, const Module *module)
{
    Pairs pairs = {0};
    for (uint32_t i = 1; i < module->sections.count; i++)
        if (module->sections.items[i].leader)
            vec_push(scratch, &pairs, (Pair){module->sections.items[i].leader, i});
    return lists_from_pairs(scratch, (uint32_t)module->sections.count, pairs);
}

void coff_drop_dead_hooks(CoffLibrary *library)
{
    if (!drops_dead_code(library))
        return;
    Arena scratch = {0};
    size_t count = library->members.count;
    CoffMarker marker = {library, &scratch, .is_live = NEW_ARRAY(&scratch, bool *, count)};
    Lists *followers = NEW_ARRAY(&scratch, Lists, count);
    for (size_t i = 0; i < count; i++) {
        const Module *module = &library->members.items[i].module;
        marker.is_live[i] = NEW_ARRAY(&scratch, bool, module->sections.count);
        followers[i] = list_followers(&scratch, module);
    }
    mark_roots(&marker);
    while (marker.waiting.count) {
        MemberSection site = marker.waiting.items[--marker.waiting.count];
        follow(&marker, site, &followers[site.member]);
    }
    for (size_t i = 0; i < count; i++) {
        CoffMember *member = &library->members.items[i];
        for (size_t j = 1; j < member->module.sections.count; j++)
            if (member->file_of[j] == library->umbrella &&
                member->module.sections.items[j].leader && !marker.is_live[i][j])
                member->file_of[j] = NONE;
    }
    arena_free(&scratch);
}
