#include "plan/alternatives.h"

static const Plan *keep(Arena *arena, Plan plan)
{
    Plan *kept = NEW(arena, Plan);
    *kept = plan;
    return kept;
}

static const Plan *try_folders(Arena *arena, PlanRequest request, const Plan *plan)
{
    request.by_folder = true;
    Plan folders = plan_make(arena, &request);
    bool is_better = folders.outcome == PLAN_FITS && folders.cut_symbols < plan->cut_symbols;
    return is_better ? keep(arena, folders) : NULL;
}

Alternatives alternatives_find(Arena *arena, PlanRequest *request)
{
    Alternatives found = {.plan = plan_make(arena, request)};
    request->merged = found.plan.merged;
    if (found.plan.outcome != PLAN_FITS && request->boundary == BOUNDARY_MARKED) {
        PlanRequest automatic = *request;
        automatic.boundary = BOUNDARY_AUTOMATIC;
        Plan other = plan_make(arena, &automatic);
        if (request->may_turn_automatic) {
            found = (Alternatives){other, .marked = keep(arena, found.plan)};
            *request = automatic;
        } else {
            found.automatic = keep(arena, other);
        }
    }
    if (found.plan.outcome == PLAN_FITS && found.plan.balanced_size && !request->by_folder)
        found.by_folder = try_folders(arena, *request, &found.plan);
    return found;
}
