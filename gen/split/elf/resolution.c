#include "split/elf/library.h"

#include "base/file.h"
#include "base/parallel.h"
#include "model/runtime_library.h"
#include "obj/archive.h"
#include "obj/demangle.h"
#include "obj/synthetic.h"
#include "split/flag_rules.h"

static const char *bound_name(Arena *arena, const Node *node, const Global *global)
{
    const char *name = global->symbol.name, *at = strchr(name, '@');
    if (at && at != name)
        return text_slice(arena, name, (size_t)(at - name));
    return global->symbol.storage ? name : link_policy_redirect(arena, &node->policy, name);
}

void *resolution_read_member(const Unit *unit, Worker worker)
{
    ElfMember *member = NEW(worker.arena, ElfMember);
    Bytes bytes = unit->object->bytes;
    *member = (ElfMember){unit, .content = text_hash(bytes.data, bytes.size)};
    outline_read(worker.arena, unit->label, bytes, &member->outline, worker.diags);
    member->is_dropped = NEW_ARRAY(worker.arena, bool, member->outline.groups.count);
    member->entities = NEW_ARRAY(worker.arena, ElfEntity *, member->outline.globals.count);
    return member;
}

// A common symbol may lose to a shared library's definition.
static bool gives_way(const ElfLibrary *library, const Definition *definition)
{
    return definition->symbol->binding == BINDING_COMMON &&
           map_get(&library->job->link->inputs.choices.imports, definition->name->text);
}

static void find_entities(void *context, size_t index, Worker worker)
{
    ElfLibrary *library = context;
    const Graph *merged = library->job->merged;
    const Node *node = merged->nodes.items[0];
    ElfMember *member = &library->members.items[index];
    *member = *(ElfMember *)library->job->members[index];
    for (size_t i = 0; i < member->outline.globals.count; i++) {
        Global *global = &member->outline.globals.items[i];
        global->symbol.file = (uint32_t)index;
        const Definition *definition =
            graph_definition(graph_find(merged, bound_name(worker.arena, node, global)), node);
        if (definition && !gives_way(library, definition)) {
            member->entities[i] = &library->entities.items[definition->position];
        } else if (definition) {
            global->symbol.storage = STORAGE_NONE;
            vec_push(worker.arena, &member->changes,
                     (Change){CHANGE_IMPORT, global->index, .name = global->symbol.name});
        }
    }
}

// No part's linker can tell that a COMDAT group loses to another part's. Dropping the other losers
// too spares it reading them, but GNU ld could then not lead their debug information to the winner.
static void choose_groups_in(ElfLibrary *library, ElfMember *member, const Map *eager, Map *firsts,
                             Arena *scratch)
{
    for (size_t i = 0; i < member->outline.groups.count; i++) {
        Group group = member->outline.groups.items[i];
        ElfMember *winner = map_get(eager, group.signature);
        ElfMember **first =
            winner ? &winner : (ElfMember **)map_slot(scratch, firsts, group.signature);
        member->is_dropped[i] = *first && !synthetic_is_per_image(group.signature);
        *first = *first ? *first : member;
        if (member->is_dropped[i] &&
            (!member->outline.has_debug_info ||
             library_part_of(library, *first) != library_part_of(library, member)))
            vec_push(library->job->arena, &member->changes,
                     (Change){CHANGE_DROP_GROUP, .index = group.section});
    }
}

// An eager copy wins over any lazy one, and no lazy part gives up its copy for another's.
static void choose_groups(ElfLibrary *library)
{
    const Job *job = library->job;
    Arena scratch = {0};
    Map eager = {0};
    EACH_REF (member, library->members)
        if (!job_is_lazy(job, library_part_of(library, member)))
            choose_groups_in(library, member, &(Map){0}, &eager, &scratch);
    for (size_t part = job->eager_count; part < job->parts.count; part++) {
        Map own = {0};
        EACH (index, job->parts.items[part].record.members)
            choose_groups_in(library, &library->members.items[index], &eager, &own, &scratch);
    }
    arena_free(&scratch);
}

static void add_mention(const ElfLibrary *library, const ElfMember *member, const Global *global,
                        ElfEntity *entity)
{
    const Placeholder *symbol = &global->symbol;
    if (global->is_old_version)
        return;
    entity->scope = symbol->scope > entity->scope ? symbol->scope : entity->scope;
    if (symbol->storage == STORAGE_COMMON) {
        entity->size = symbol->size > entity->size ? symbol->size : entity->size;
        entity->alignment =
            symbol->alignment > entity->alignment ? symbol->alignment : entity->alignment;
    }
    if (member == &library->members.items[entity->member] && symbol->storage &&
        !member_drops(member, symbol->section))
        entity->winner = global;
}

bool resolution_wins(const ElfMember *member, const Global *global)
{
    const ElfEntity *entity = member->entities[global - member->outline.globals.items];
    return entity && global->symbol.storage && !member_drops(member, global->symbol.section) &&
           (global->symbol.file == entity->member || global->is_old_version);
}

static bool can_lead_anywhere(const ElfLibrary *library, const ElfMember *member, size_t index)
{
    const Global *global = &member->outline.globals.items[index];
    const ElfEntity *entity = member->entities[index];
    const char *name = global->symbol.name;
    Diags *diags = library->job->diags;
    if (!entity && synthetic_marks_place_in_file(name)) {
        diag_error(diags, IN_FILE(member->unit->label),
                   "this uses %s, which has no one meaning in a library of several files", name);
        diag_help(diags, "have it find the bounds of each file with dl_iterate_phdr");
        return false;
    }
    if (global->symbol.storage && text_ends(name, "@"))
        return diag_error(diags, IN_FILE(member->unit->label),
                          "a split cannot keep the export %s, whose version has no name", name);
    // This happens only if two copies of one COMDAT group define different symbols.
    if (entity && !entity->winner && !strchr(name, '@') && global->symbol.storage &&
        !member_drops(member, global->symbol.section))
        return diag_error(diags, IN_FILE(member->unit->label),
                          "its copy of %s would stand in for one that the linker drops from %s",
                          demangle(diags->arena, name),
                          library->members.items[entity->member].unit->label);
    return true;
}

static bool is_unlisted_archive(Arena *arena, const MergedLink *link, const char *name)
{
    const LibrarySearch *search = &link->inputs.search;
    LinkArgument file = {ARGUMENT_FILE, .value = name}, library = {ARGUMENT_LIBRARY, .value = name};
    const char *found = library_search_find(search, &file, link->folder);
    found = found ? found : library_search_find(search, &library, link->folder);
    const char *path = found ? file_real_path(arena, found) : NULL;
    Bytes bytes;
    return path && !runtime_library_kind(found) && !runtime_library_is_per_image(found) &&
           !vec_any(link->inputs.files, input, text_equal(input.path, path)) &&
           file_map(arena, path, &bytes, NULL) && archive_detect(bytes);
}

// Each part's link would take its own copies of the members of an archive that only objects name.
static bool check_dependent_libraries(const ElfLibrary *library)
{
    const Job *job = library->job;
    size_t errors = job->diags->errors;
    if (job->link->inputs.linker != LINKER_LOOKS_BACK ||
        flag_rules_value(job->arena, job->link, "no-dependent-libraries"))
        return true;
    Map seen = {0};
    EACH_REF (member, library->members) {
        EACH (name, member->outline.libraries) {
            if (!map_add(job->arena, &seen, name) ||
                !is_unlisted_archive(job->arena, job->link, name))
                continue;
            diag_error(
                job->diags, IN_FILE(member->unit->label),
                "this asks the linker for the static library '%s', which a split must know of",
                name);
            diag_help(job->diags, "name that library in the link command too");
        }
    }
    return job->diags->errors == errors;
}

bool resolution_find(ElfLibrary *library)
{
    Job *job = library->job;
    EACH (definition, job->merged->nodes.items[0]->definitions)
        vec_push(job->arena, &library->entities,
                 (ElfEntity){.member = (uint32_t)definition->unit->position});
    size_t count = job->link->units.count;
    library->members.items = NEW_ARRAY(job->arena, ElfMember, count);
    library->members.count = count;
    parallel_run(job->arena, (Tasks){count, find_entities, library, job->threads, NULL},
                 job->diags);
    library->machine = library->members.items[0].outline.machine;
    choose_groups(library);
    EACH_REF (member, library->members)
        for (size_t i = 0; i < member->outline.globals.count; i++)
            if (member->entities[i])
                add_mention(library, member, &member->outline.globals.items[i],
                            member->entities[i]);
    EACH_REF (member, library->members)
        for (size_t i = 0; i < member->outline.globals.count; i++)
            if (!can_lead_anywhere(library, member, i))
                return false;
    return check_dependent_libraries(library);
}
