#include "base/json.h"
#include "obj/demangle.h"
#include "plan/print.h"

// Members of one archive may share a name, which then stands for them all.
static void put_members(Json *json, const PlanRequest *request, Numbers members)
{
    Map seen = {0};
    json_begin_array(json, "members");
    EACH (member, members)
        if (map_add(json->out->arena, &seen, request->members.items[member].name))
            json_put_string(json, NULL, request->members.items[member].name);
    json_end_array(json);
}

static void put_part(Json *json, const PlanRequest *request, const PlanPart *part)
{
    json_begin_object(json, NULL);
    json_put_string(json, "name", part->name);
    json_put_number(json, "size", part->size);
    json_put_number(json, "exports", part->exports);
    json_put_strings(json, "deps", part->deps);
    put_members(json, request, part->members);
    json_end_object(json);
}

static void put_group(Json *json, const PlanRequest *request, const Plan *plan)
{
    json_begin_object(json, "inseparable");
    json_put_number(json, "size", plan->group_size);
    json_put_number(json, "exports", plan->group_exports);
    put_members(json, request, plan->group);

    Strings symbols = {0};
    EACH (reference, plan->breakers)
        vec_push(json->out->arena, &symbols, reference.symbol);
    Strings names = demangle_all(json->out->arena, symbols);
    json_begin_array(json, "references");
    for (size_t i = 0; i < plan->breakers.count; i++) {
        const Reference *reference = &plan->breakers.items[i];
        json_begin_object(json, NULL);
        json_put_string(json, "symbol", reference->symbol);
        json_put_string(json, "name", names.items[i]);
        json_put_string(json, "used_by", request->members.items[reference->user].name);
        json_put_string(json, "defined_in", request->members.items[reference->provider].name);
        json_put_bool(json, "hidden", reference->binds);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

void plan_print_json(Buffer *out, const PlanRequest *request, const Plan *plan)
{
    Json json = {.out = out};
    json_begin_object(&json, NULL);
    json_put_number(&json, "version", 1);
    json_put_bool(&json, "fits", plan->outcome == PLAN_FITS);
    json_put_number(&json, "cut_symbols", plan->cut_symbols);
    if (request->homes.count)
        json_put_number(&json, "moved", plan->moved);
    json_begin_array(&json, "parts");
    EACH_REF (part, plan->parts)
        put_part(&json, request, part);
    json_end_array(&json);
    if (plan->group.count)
        put_group(&json, request, plan);
    json_end_object(&json);
}
