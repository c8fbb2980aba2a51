// Say `f` is in a lazy part, and is exported or used from another. The part's copy of its object
// exports the code as `f.cleave.123.body`, and then imports `f` as any other user does. The hub has
// a trampoline under each name that `f` would have had.
#include "split/elf/library.h"

#include <inttypes.h>

#include "base/embedded.h"
#include "check/lazy_data.h"
#include "split/signature.h"

static bool is_in_lazy_part(const ElfLibrary *library, const ElfEntity *entity)
{
    return entity && entity->winner &&
           job_is_lazy(library->job, library->job->part_of[entity->member]);
}

static const Definition *definition_of(const ElfLibrary *library, const ElfEntity *entity)
{
    return library->job->merged->nodes.items[0]
        ->definitions.items[entity - library->entities.items];
}

void lazy_keep_copies(ElfLibrary *library)
{
    Arena *arena = library->job->arena;
    EACH_REF (member, library->members) {
        uint32_t part = library_part_of(library, member);
        for (size_t i = 0; job_is_lazy(library->job, part) && i < member->outline.globals.count;
             i++) {
            ElfEntity *entity = member->entities[i];
            const Global *global = &member->outline.globals.items[i];
            if (!is_in_lazy_part(library, entity) ||
                library->job->part_of[entity->member] == part || !global->symbol.storage ||
                member_drops(member, global->symbol.section) ||
                !symbol_is_inline(definition_of(library, entity)->symbol) ||
                lazy_data_is_shared_state(definition_of(library, entity)))
                continue;
            vec_push(arena, &entity->copied_in, part);
            vec_push(arena, &member->changes,
                     (Change){CHANGE_SCOPE, global->index, .number = SCOPE_HIDDEN});
        }
    }
}

typedef VEC(LazyData) Faults;

static void refuse(const ElfLibrary *library, const ElfEntity *entity, const char *symbol,
                   Faults *faults)
{
    const Job *job = library->job;
    const ElfMember *user = entity->user;
    vec_push(job->arena, faults,
             (LazyData){symbol, job->parts.items[job->part_of[entity->member]].record.name,
                        library->members.items[entity->member].unit->label,
                        user ? user->unit->label : NULL,
                        user && lazy_data_is_shared_state(definition_of(library, entity))});
}

// A trampoline stands for a function's start, and for no place within it.
static void find_inner_addresses(const ElfLibrary *library, Faults *faults)
{
    EACH_REF (member, library->members) {
        EACH (address, member->outline.near_addresses) {
            ElfEntity *entity = member->entities[address.global];
            if (!address.offset || !is_in_lazy_part(library, entity) ||
                !placeholder_is_function(&entity->winner->symbol))
                continue;
            entity->is_bound_inside = true;
            if (library_part_of(library, member) != library->job->part_of[entity->member] &&
                entity->is_wanted)
                refuse(library, entity, entity->winner->symbol.name, faults);
        }
    }
}

static void add_trampoline(ElfLibrary *library, ElfEntity *entity)
{
    Arena *arena = library->job->arena;
    const Global *winner = entity->winner;
    entity->body = text_format(arena, "%.*s%s.body", (int)strcspn(winner->symbol.name, "@"),
                               winner->symbol.name, library->suffix);
    entity->is_wanted = true;
    entity->is_bound_inside |=
        strchr(winner->symbol.name, '@') ||
        (definition_of(library, entity)->flags & (SYMBOL_NEAR | SYMBOL_CONFINED));
    vec_push(arena, &library->members.items[entity->member].changes,
             (Change){CHANGE_EXPORT_BODY, winner->index, .name = entity->body});
    if (!entity->exported)
        return;
    lazy_add_name(library, entity, entity->exported->name);
    Placeholder *function =
        &vec_last(library->parts[library->job->part_of[entity->member]].trampolines.list).function;
    function->info = winner->symbol.info;
    function->scope = entity->scope;
    vec_push(arena, &library_hub(library)->exports.symbols, *entity->exported);
}

void lazy_add_name(ElfLibrary *library, const ElfEntity *entity, const char *name)
{
    Placeholder function = entity->winner->symbol;
    function.name = name;
    function.info = placeholder_like(&function, name).info;
    function.scope = SCOPE_DEFAULT;
    vec_push(library->job->arena,
             &library->parts[library->job->part_of[entity->member]].trampolines.list,
             (Trampoline){function, entity->body});
}

// No other member can name one, so the part goes on exporting it.
static void divert_old_versions(ElfLibrary *library, size_t part, Faults *faults)
{
    ElfPart *lazy = &library->parts[part];
    EACH (global, lazy->old_versions) {
        const Placeholder *symbol = &global->symbol;
        if (placeholder_is_function(symbol))
            vec_push(library->job->arena, &lazy->trampolines.list,
                     (Trampoline){*symbol, symbol->name});
        else
            refuse(library, &(ElfEntity){.member = symbol->file}, symbol->name, faults);
    }
}

// The names that now belong to trampolines must leave the part's version script.
static void drop_diverted_exports(ElfLibrary *library, ElfPart *lazy)
{
    Placeholders kept = {0};
    EACH (symbol, lazy->exports.symbols) {
        const Definition *definition = job_definition(library->job, symbol.name);
        if (!definition || !entity_is_diverted(&library->entities.items[definition->position]))
            vec_push(library->job->arena, &kept, symbol);
    }
    lazy->exports.symbols = kept;
}

bool lazy_divert(ElfLibrary *library)
{
    const Job *job = library->job;
    Faults faults = {0};
    find_inner_addresses(library, &faults);
    EACH_REF (entity, library->entities) {
        if (!is_in_lazy_part(library, entity) || !(entity->is_wanted || entity->exported))
            continue;
        if (placeholder_is_function(&entity->winner->symbol))
            add_trampoline(library, entity);
        else if (entity->user ||
                 (entity->exported &&
                  laziness_owes_data(definition_of(library, entity), BOUNDARY_AUTOMATIC)))
            refuse(library, entity, entity->winner->symbol.name, &faults);
        else
            entity->is_wanted = false;
    }
    for (size_t part = job->eager_count; part < job->parts.count; part++) {
        Trampolines *trampolines = &library->parts[part].trampolines;
        trampolines->machine = library->machine;
        trampolines->file = job->parts.items[part].file_name;
        divert_old_versions(library, part, &faults);
        if (!trampolines_check(trampolines, job->diags))
            return false;
        drop_diverted_exports(library, &library->parts[part]);
    }
    lazy_data_diagnose(faults.items, faults.count, job->diags);
    if (vec_any(faults, fault, fault.user))
        diag_note(job->diags, "`cleave plan --lazy` puts the users of a part's data in it");
    return !faults.count;
}

void lazy_write(ElfLibrary *library)
{
    const Job *job = library->job;
    Arena *arena = job->arena;
    ElfPart *hub = library_hub(library);
    for (size_t part = job->eager_count; part < job->parts.count; part++) {
        ElfPart *lazy = &library->parts[part];
        Trampolines *trampolines = &lazy->trampolines;
        if (!trampolines->list.count)
            diag_warning(job->diags, NOWHERE,
                         "nothing can call into the lazy part %s, so it will never be loaded",
                         job->parts.items[part].record.name);
        trampolines->entry = text_format(arena, "loader_of_build_%016" PRIx64 "%s",
                                         job->parts.items[part].record.signature, library->suffix);
        vec_push(arena, &hub->stub.symbols, placeholder_like(NULL, trampolines->entry));
        const char *start = embedded_fill(
            arena, "templates/split/lazy_part.c.in",
            STRINGS("SUFFIX", library->suffix, "ENTRY", trampolines->entry, "HAS_ATEXIT",
                    strings_contain(library->wrapped, "__cxa_atexit") ? "1" : "0"));
        lazy->sources.items[0] = text_concat(arena, start, lazy->sources.items[0]);
        Strings sources =
            STRINGS(trampolines_code(arena, trampolines), trampolines_loader(arena, trampolines));
        EACH (source, sources) {
            vec_push(arena, &hub->sources, source);
            // Summed like the members' hashes, so that the shortcut can update the signature.
            job->parts.items[job->eager_count - 1].record.signature +=
                text_hash(source, strlen(source));
        }
    }
}

void lazy_reduce_interface(const ElfLibrary *library, ElfInterface *interface)
{
    vec_filter(&interface->symbols, symbol,
               !symbol.storage || (!placeholder_is_function(&symbol) && symbol.is_sought));
    EACH_REF (symbol, interface->symbols) {
        Placeholder mention = trampolines_mention(library->job->arena, symbol);
        const Name *name = graph_find(library->job->link->graph, mention.name);
        if (symbol->storage || strchr(symbol->name, '@') || (name && name->definitions))
            *symbol = mention;
    }
}
