#include "manifest/partition.h"

#include "base/glob.h"
#include "manifest/declaration.h"

enum { MOST_LISTED = 20 };

Claim partition_claim(const PartSpec *part, const char *name)
{
    const char *pattern = glob_set_match(&part->match, name);
    bool matches = pattern || map_get(&part->chosen, name);
    if (!matches && !part->rest)
        return (Claim){CLAIM_NONE, NULL};
    const char *exception = glob_set_match(&part->except, name);
    if (exception)
        return (Claim){CLAIM_EXCEPTED, exception};
    return (Claim){matches ? CLAIM_MATCH : CLAIM_REST, pattern};
}

// The part that gets the source, or NULL.
static Part *choose(const Spec *spec, const Target *target, const char *name)
{
    if (!spec_target(spec, target)->declares_parts)
        return target->parts.items[0];
    Part *rest = NULL;
    EACH (part, target->parts) {
        ClaimKind kind = partition_claim(spec_part(spec, part), name).kind;
        if (kind == CLAIM_MATCH)
            return part;
        if (kind == CLAIM_REST)
            rest = part;
    }
    return rest;
}

static void report_unclaimed(const Target *target, Strings unclaimed, Diags *diags)
{
    size_t others = unclaimed.count - 1;
    declaration_error(diags, declaration_of_target(target), "parts",
                      "no part claims the source '%s'%s", unclaimed.items[0],
                      others ? text_format(diags->arena, ", or %zu more", others) : "");
    for (size_t i = 1; i < unclaimed.count && i < MOST_LISTED; i++)
        diag_note(diags, "also unclaimed: %s", unclaimed.items[i]);
    diag_help(diags, "widen a part's `match`, or give one part `rest = true`");
}

static void partition_target(Arena *arena, const Spec *spec, const Target *target, Diags *diags)
{
    const TargetSpec *declared = spec_target(spec, target);
    Strings unclaimed = {0};
    EACH_REF (input, declared->inputs) {
        input->part = choose(spec, target, input->name);
        if (input->part)
            spec_part(spec, input->part)->has_inputs = true;
        else
            vec_push(arena, &unclaimed, input->name);
    }
    if (declared->faulty)
        return;
    if (unclaimed.count)
        report_unclaimed(target, unclaimed, diags);
    EACH (part, target->parts)
        if (declared->declares_parts && declared->inputs.count &&
            !spec_part(spec, part)->has_inputs)
            declaration_warning(diags, declaration_of_part(part), NULL,
                                "part '%s' is empty in this configuration, so it is not built",
                                part->name);
}

void partition_inputs(Arena *arena, const Spec *spec, Diags *diags)
{
    EACH (target, spec->model->targets)
        partition_target(arena, spec, target, diags);
}
