// --defsym=api=impl goes to the link of the part that has `impl`, and bonds keep the library's own
// uses of `api` there. It is reworded in terms of the private alias, since a linker may give `api`
// the scope that the splitter has narrowed. An assignment of a number goes to every part.
#include "split/elf/library.h"

#include "split/elf/flags.h"

// What follows the first term, which may be an offset; or NULL if the expression has more to it.
static const char *offset_in(const char *expression, const char *symbol)
{
    char *end = (char *)expression + strspn(expression, " ");
    if (symbol && !text_starts(end, symbol))
        return NULL;
    const char *offset = symbol ? end += strlen(symbol) : end;
    for (const char *before = NULL; end != before;) {
        before = end;
        strtoull(before, &end, 0);
    }
    return *end ? NULL : offset;
}

static bool assign(ElfLibrary *library, const char *assignment, const char *name,
                   const char *symbol)
{
    const Job *job = library->job;
    Arena *arena = job->arena;
    const char *equals = strchr(assignment, '=');
    const char *offset = equals ? offset_in(equals + 1, symbol) : NULL;
    ElfEntity *target = symbol ? library_entity(library, symbol) : NULL;
    if (!offset || job_definition(job, name) ||
        (symbol && (!target || job_is_lazy(job, job->part_of[target->member])))) {
        diag_error(job->diags, NOWHERE, "a split cannot honour --defsym=%s", assignment);
        diag_help(job->diags, "it takes a new name, for a number or for a symbol that an object "
                              "defines outside any lazy part, with or without an offset");
        return false;
    }
    const char *flag = text_format(arena, "--defsym=%s=%s%s", name,
                                   target ? crossings_alias(library, target) : "", offset);
    for (size_t part = 0; part < job->parts.count; part++)
        if (!target || part == job->part_of[target->member])
            vec_push(arena, &library->parts[part].flags, flag);
    return true;
}

bool assignments_place(ElfLibrary *library)
{
    const MergedLink *link = library->job->link;
    Strings assignments = flag_rules_values(library->job->arena, link, "defsym");
    for (size_t i = 0; i < assignments.count; i++)
        if (!assign(library, assignments.items[i], link->line.policy.assigned.items[i],
                    link->line.policy.assigned_from.items[i]))
            return false;
    return true;
}
