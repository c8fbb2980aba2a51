#include "split/elf/library.h"

#include <inttypes.h>

#include "split/flag_rules.h"
#include "split/signature.h"

static const char *public_name(Arena *arena, const ElfEntity *entity)
{
    return placeholder_plain_name(arena, &entity->winner->symbol);
}

// Demanglers take such an ending for a compiler's clone of the function, and so still work.
static const char *alias_name(const ElfLibrary *library, const ElfEntity *entity, int64_t offset)
{
    Arena *arena = library->job->arena;
    const char *name = text_concat(arena, public_name(arena, entity), library->suffix);
    return offset ? text_format(arena, "%s.%" PRIu64, name, (uint64_t)offset) : name;
}

// The entity in another part that a global stands for, or NULL.
static ElfEntity *crossing_of(const ElfLibrary *library, const ElfMember *member, size_t index)
{
    const Global *global = &member->outline.globals.items[index];
    ElfEntity *entity = member->entities[index];
    uint32_t part = library_part_of(library, member);
    if (!entity || !entity->winner || vec_any(entity->copied_in, holder, holder == part) ||
        (library->job->part_of[entity->member] == part && !entity_is_diverted(entity)) ||
        global->is_per_image)
        return NULL;
    return entity;
}

static void want(Arena *arena, ElfEntity *entity, int64_t offset)
{
    if (!vec_any(entity->offsets, known, known == offset))
        vec_push(arena, &entity->offsets, offset);
}

void crossings_find(ElfLibrary *library)
{
    EACH_REF (member, library->members) {
        const Outline *outline = &member->outline;
        for (size_t i = 0; i < outline->globals.count; i++) {
            ElfEntity *entity = crossing_of(library, member, i);
            bool is_live = member->is_live[outline->section_count + i];
            if (entity)
                entity->is_wanted |= entity->is_preemptible || is_live;
            if (entity && is_live && !entity->user)
                entity->user = member;
        }
    }
}

const char *crossings_alias(ElfLibrary *library, ElfEntity *entity)
{
    entity->is_wanted = true;
    want(library->job->arena, entity, 0);
    return alias_name(library, entity, 0);
}

// A reference from dead code needs no alias. Under --gc-sections only the linker knows what is
// dead, so the reference stays visible, and find_revived looks for it in the linked part.
static void forget(ElfLibrary *library, ElfMember *member, const Global *global,
                   const ElfEntity *entity)
{
    bool is_certain = !library->job->link->node->policy.drops_dead_code;
    vec_push(library->job->arena, &member->changes,
             (Change){CHANGE_FORGET, global->index, is_certain ? SCOPE_HIDDEN : SCOPE_DEFAULT, 0,
                      alias_name(library, entity, 0)});
}

static void import(ElfLibrary *library, ElfMember *member, const Global *global, ElfEntity *entity)
{
    Arena *arena = library->job->arena;
    ElfPart *part = &library->parts[library_part_of(library, member)];
    const JobPart *provider = &library->job->parts.items[library->job->part_of[entity->member]];
    signature_add_text(&part->imports, provider->file_name);
    signature_add_text(&part->imports, entity->is_preemptible ? entity->exported->version : NULL);
    signature_add(&part->imports, &entity->winner->symbol.info, sizeof entity->winner->symbol.info);
    if (!entity->is_preemptible)
        want(arena, entity, 0);
    else if (!global->symbol.storage)
        return;
    vec_push(arena, &member->changes,
             (Change){CHANGE_IMPORT, global->index,
                      .name = entity->is_preemptible ? global->symbol.name
                                                     : alias_name(library, entity, 0)});
}

static void connect_member(ElfLibrary *library, ElfMember *member)
{
    Arena *arena = library->job->arena;
    const Outline *outline = &member->outline;
    for (size_t i = 0; i < outline->globals.count; i++) {
        ElfEntity *entity = crossing_of(library, member, i);
        if (entity && entity->is_wanted)
            import(library, member, &outline->globals.items[i], entity);
        else if (entity)
            forget(library, member, &outline->globals.items[i], entity);
    }
    // A linker refuses a near address of a preemptible symbol, split or not. One in code that is
    // taken for dead must link too, in case the linker keeps that code.
    bool may_be_revived = library->job->link->node->policy.drops_dead_code;
    EACH (address, outline->near_addresses) {
        ElfEntity *entity = crossing_of(library, member, address.global);
        if (!entity || !(entity->is_wanted || may_be_revived) || entity->is_preemptible)
            continue;
        if (entity->is_wanted)
            want(arena, entity, address.offset);
        vec_push(arena, &member->changes,
                 (Change){CHANGE_LOAD_ADDRESS, outline->globals.items[address.global].index,
                          address.offset, 0, alias_name(library, entity, address.offset)});
    }
}

static void offer(ElfLibrary *library, const ElfEntity *entity)
{
    Arena *arena = library->job->arena;
    const Global *winner = entity->winner;
    Changes *changes = &library->members.items[entity->member].changes;
    ElfPart *part = entity->body ? library_hub(library)
                                 : &library->parts[library->job->part_of[entity->member]];
    Placeholders *stub = &part->stub.symbols;
    const Placeholder *kind = entity->body ? NULL : &winner->symbol;
    // Allocate a common symbol here: an alias needs an address, and the largest copy, which sets
    // the size, may be in another part.
    if (winner->symbol.storage == STORAGE_COMMON)
        vec_push(arena, changes,
                 (Change){CHANGE_ALLOCATE, winner->index, (int64_t)entity->size, entity->alignment,
                          NULL});
    if (entity->is_preemptible) {
        vec_push(arena, stub, placeholder_like(kind, public_name(arena, entity)));
        vec_last(*stub).version = entity->exported->version;
    }
    EACH (offset, entity->offsets) {
        const char *name = alias_name(library, entity, offset);
        if (entity->body)
            lazy_add_name(library, entity, name);
        else
            vec_push(arena, changes, (Change){CHANGE_ALIAS, winner->index, offset, 0, name});
        vec_push(arena, stub, placeholder_like(kind, name));
    }
}

// To tell which functions are safe to fold, gold looks at their uses in the one link.
static void keep_addresses_apart(ElfLibrary *library)
{
    const Job *job = library->job;
    if (job->link->node->linker != LINKER_GOLD ||
        !text_equal(flag_rules_value(job->arena, job->link, "icf"), "safe"))
        return;
    EACH_REF (entity, library->entities)
        if (entity->is_wanted && !entity->body && entity->winner->symbol.storage == STORAGE_CODE)
            vec_push(job->arena, &library->parts[job->part_of[entity->member]].flags,
                     text_concat(job->arena, "--keep-unique=", public_name(job->arena, entity)));
}

void crossings_connect(ElfLibrary *library)
{
    keep_addresses_apart(library);
    EACH_REF (member, library->members)
        connect_member(library, member);
    EACH_REF (entity, library->entities)
        if (entity->is_wanted ||
            (entity->winner && entity->winner->symbol.storage == STORAGE_COMMON))
            offer(library, entity);
}
