#include "plan/proposal.h"

#include "plan/part_names.h"

typedef struct {
    Arena *arena;
    const Linkage *linkage;
    Plan *plan;
    uint32_t *part_of;           // by member
    uint32_t *defines, *exports; // by part: the latest symbol of which that is known
    Pairs deps;
} PartTally;

static void add_parts(Arena *arena, const PlanRequest *request, const Problem *problem,
                      const Split *split, Plan *plan)
{
    Goal goal = problem->goal;
    for (uint32_t node = 0; node < problem->graph.node_count; node++)
        if (split->part_of[node] >= goal.part_count)
            goal.part_count = split->part_of[node] + 1;
    uint32_t *label_of = split_labels(arena, &problem->graph, &goal, split->part_of);
    for (uint32_t part = 0; part < goal.part_count; part++) {
        uint32_t label = label_of[part];
        PlanPart named = {
            .name = label == NONE ? NULL : problem->labels.items[label],
            .limits =
                label < request->homes.count ? request->homes.items[label].limits : request->limits,
        };
        vec_push(arena, &plan->parts, named);
    }
}

static void count_export(PartTally *tally, uint32_t part, uint32_t symbol)
{
    tally->plan->parts.items[part].exports += tally->exports[part] != symbol;
    tally->exports[part] = symbol;
}

static void tally_symbol(PartTally *tally, uint32_t symbol)
{
    const SymbolTable *table = &tally->linkage->table;
    const Linked *linked = &table->symbols.items[symbol];
    Numbers definers = lists_get(&table->definers, symbol);
    EACH (definer, definers)
        tally->defines[tally->part_of[definer]] = symbol;
    EACH (exporter, lists_get(&table->exporters, symbol))
        if (linked->exported)
            count_export(tally, tally->part_of[exporter], symbol);

    bool is_cut = false;
    EACH_REF (reference, linkage_references(tally->linkage, symbol)) {
        Pair dep = {tally->part_of[reference->user], tally->part_of[reference->provider]};
        if (tally->defines[dep.from] == symbol)
            continue;
        vec_push(tally->arena, &tally->deps, dep);
        if (!linked->crosses_free)
            count_export(tally, dep.to, symbol);
        is_cut = true;
    }
    tally->plan->cut_symbols += is_cut;
    tally->plan->unexported += is_cut && linked->needs_macro;
}

void proposal_describe(Arena *arena, const PlanRequest *request, const Linkage *linkage,
                       const Problem *problem, const Split *split, Plan *plan)
{
    add_parts(arena, request, problem, split, plan);
    uint32_t part_count = (uint32_t)plan->parts.count;
    PartTally tally = {
        .arena = arena,
        .linkage = linkage,
        .plan = plan,
        .part_of = NEW_ARRAY(arena, uint32_t, request->members.count),
        .defines = numbers_filled(arena, part_count, NONE),
        .exports = numbers_filled(arena, part_count, NONE),
    };
    for (uint32_t i = 0; i < request->members.count; i++) {
        const Member *member = &request->members.items[i];
        tally.part_of[i] = split->part_of[linkage->group_of[i]];
        PlanPart *part = &plan->parts.items[tally.part_of[i]];
        vec_push(arena, &part->members, i);
        part->size += member_size(member);
        plan->moved += member->home && !text_equal(member->home, part->name);
    }
    part_names_choose(arena, request, problem->labels, plan);
    for (uint32_t symbol = 0; symbol < linkage->table.symbols.count; symbol++)
        tally_symbol(&tally, symbol);

    Map listed = {0};
    EACH (hazard, linkage->waived)
        if (tally.part_of[hazard.user] != tally.part_of[hazard.provider] &&
            map_add(arena, &listed, hazard.symbol))
            vec_push(arena, &plan->waived, hazard);

    Lists deps = lists_from_arcs(arena, part_count, tally.deps);
    for (uint32_t part = 0; part < part_count; part++) {
        Numbers used = lists_get(&deps, part);
        numbers_sort(&used);
        EACH (dep, used)
            vec_push(arena, &plan->parts.items[part].deps, plan->parts.items[dep].name);
    }
}
