#include <inttypes.h>

#include "base/json.h"
#include "obj/demangle.h"
#include "plan/print.h"

// Members of one archive may share a name, which then stands for them all.
static void put_members(Json *json, const PlanRequest *request, Numbers members)
{
    Map seen = {0};
    json_put(json, "members: [");
    EACH (member, members)
        if (map_add(json->out->arena, &seen, request->members.items[member].name))
            json_put(json, "%s", request->members.items[member].name);
    json_put(json, "]");
}

static void put_part(Json *json, const PlanRequest *request, const PlanPart *part)
{
    json_put(json, "{name: %s, size: %" PRIu64 ", exports: %" PRIu64, part->name, part->size,
             part->exports);
    if (part->is_lazy)
        json_put(json, "lazy: %d", true);
    if (part->file)
        json_put(json, "file: %s", part->file);
    json_put_strings(json, "deps", part->deps);
    put_members(json, request, part->members);
    json_put(json, "}");
}

static void put_group(Json *json, const PlanRequest *request, const Plan *plan)
{
    json_put(json, "inseparable: {size: %" PRIu64 ", exports: %" PRIu64, plan->group_size,
             plan->group_exports);
    put_members(json, request, plan->group);

    Strings symbols = {0};
    EACH (reference, plan->breakers)
        vec_push(json->out->arena, &symbols, reference.symbol);
    Strings names = demangle_all(json->out->arena, symbols);
    json_put(json, "references: [");
    for (size_t i = 0; i < plan->breakers.count; i++) {
        const MemberUse *reference = &plan->breakers.items[i];
        json_put(json, "{symbol: %s, name: %s", reference->symbol, names.items[i]);
        json_put(json, "used_by: %s, defined_in: %s, hidden: %d, reason: %s}",
                 request->members.items[reference->user].name,
                 request->members.items[reference->provider].name, reference->binds != NULL,
                 reference->binds);
    }
    json_put(json, "]}");
}

static void put_alternative(Json *json, const char *key, const Plan *plan)
{
    if (plan)
        json_put(json, "%s: {fits: %d, part_count: %zu, cut_symbols: %" PRIu64 "}", key,
                 plan->outcome == PLAN_FITS, plan->parts.count, plan->cut_symbols);
}

void plan_print_json(Buffer *out, const PlanRequest *request, const Alternatives *found)
{
    const Plan *plan = &found->plan;
    Json json = {.out = out};
    json_put(&json, "{version: %u, fits: %d, cut_symbols: %" PRIu64, 1u, plan->outcome == PLAN_FITS,
             plan->cut_symbols);
    json_put(&json, "boundary: %s", boundary_name(request->boundary));
    if (plan->balanced_size && plan->outcome == PLAN_FITS)
        json_put(&json, "balanced_size: %" PRIu64, plan->balanced_size);
    Strings waived = {0};
    EACH (bond, plan->waived)
        vec_push(out->arena, &waived, bond.symbol);
    if (waived.count)
        json_put_strings(&json, "waived", waived);
    put_alternative(&json, "automatic", found->automatic);
    put_alternative(&json, "by_folder", found->by_folder);
    if (request->homes.count)
        json_put(&json, "moved: %zu", plan->moved);
    json_put(&json, "parts: [");
    EACH_REF (part, plan->parts)
        put_part(&json, request, part);
    json_put(&json, "]");
    if (plan->group.count)
        put_group(&json, request, plan);
    json_put(&json, "}");
}
