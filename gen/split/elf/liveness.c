// An alias is an export, so it keeps its code alive, and with it whatever that code needs. Only
// live code may therefore be given one, or a library that links today thanks to --gc-sections would
// not. If the linker keeps a use that is taken for dead here, link.c tries again.
#include "split/elf/library.h"

typedef struct {
    Arena *arena;
    ElfLibrary *library;
    Pairs queue; // members, and their sections or globals
} ElfMarker;

static void mark(ElfMarker *marker, uint32_t member, uint32_t item)
{
    bool *is_live = &marker->library->members.items[member].is_live[item];
    if (!*is_live)
        vec_push(marker->arena, &marker->queue, (Pair){member, item});
    *is_live = true;
}

static void mark_winner(ElfMarker *marker, const ElfEntity *entity)
{
    if (entity && entity->winner)
        mark(marker, entity->member, entity->winner->symbol.section);
}

static void follow(ElfMarker *marker, Pair place)
{
    const ElfMember *member = &marker->library->members.items[place.from];
    const Outline *outline = &member->outline;
    if (place.to < outline->section_count) {
        if (!member_drops(member, place.to))
            EACH (used, lists_get(&outline->uses, place.to))
                mark(marker, place.from, used);
        return;
    }
    const Global *global = &outline->globals.items[place.to - outline->section_count];
    if (global->is_per_image || global->is_old_version)
        mark(marker, place.from, global->symbol.section);
    mark_winner(marker, member->entities[place.to - outline->section_count]);
}

static void follow_all(ElfMarker *marker)
{
    while (marker->queue.count)
        follow(marker, marker->queue.items[--marker->queue.count]);
}

// gold keeps a definition, even a hidden one, if a shared library has one of the same name.
static void mark_namesakes(ElfMarker *marker)
{
    const MergedLink *link = marker->library->job->link;
    EACH (own, link->node->definitions)
        for (const Definition *other = own->name->definitions; other; other = other->next)
            if (!other->node->image && !other->node->is_archive)
                mark_winner(marker, library_entity(marker->library, own->name->text));
}

static void mark_kept_uses(ElfMarker *marker)
{
    const ElfLibrary *library = marker->library;
    bool *is_kept = NEW_ARRAY(marker->arena, bool, library->entities.count);
    EACH (name, library->kept)
        if (library_entity(library, name))
            is_kept[library_entity(library, name) - library->entities.items] = true;
    for (uint32_t i = 0; i < library->members.count && library->kept.count; i++) {
        const ElfMember *member = &library->members.items[i];
        for (uint32_t global = 0; global < member->outline.globals.count; global++)
            if (member->entities[global] &&
                is_kept[member->entities[global] - library->entities.items])
                mark(marker, i, member->outline.section_count + global);
    }
}

static void mark_roots(ElfMarker *marker, bool collects_garbage)
{
    const ElfLibrary *library = marker->library;
    const Job *job = library->job;
    for (uint32_t i = 0; i < library->members.count; i++) {
        const Outline *outline = &library->members.items[i].outline;
        for (uint32_t section = 0; section < outline->section_count; section++)
            if (!collects_garbage || outline->is_root[section])
                mark(marker, i, section);
        EACH_REF (global, outline->globals)
            if (collects_garbage && global->is_old_version)
                mark(marker, i, global->symbol.section);
        follow_all(marker); // while the member is in the cache
    }
    EACH_REF (entity, library->entities)
        if (entity->exported)
            mark_winner(marker, entity);
    mark_kept_uses(marker);
    if (job->link->node->linker == LINKER_GOLD)
        mark_namesakes(marker);
    EACH (name, job->link->node->policy.required)
        mark_winner(marker, library_entity(library, name));
    mark_winner(marker, library_entity(library, runtime_loader_hook(job, "init")));
    mark_winner(marker, library_entity(library, runtime_loader_hook(job, "fini")));
}

void liveness_find(ElfLibrary *library)
{
    Arena scratch = {0};
    ElfMarker marker = {&scratch, .library = library};
    EACH_REF (member, library->members)
        member->is_live = NEW_ARRAY(library->job->arena, bool, member->outline.uses.count);
    mark_roots(&marker, library->job->link->node->policy.drops_dead_code);
    follow_all(&marker);
    arena_free(&scratch);
}
