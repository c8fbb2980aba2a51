#include <inttypes.h>

#include "base/size.h"
#include "plan/patterns.h"
#include "plan/print.h"

enum { MOST_LISTED = 12 };

const char *plan_headline(Arena *arena, const PlanRequest *request, const Plan *plan)
{
    if (plan->parts.count == 1 && !request->part_count)
        return text_format(arena, "no split is needed: %s fits in one image",
                           request->library ? request->library : "everything");
    return text_format(arena, "%zu part%s%s, cutting %" PRIu64 " symbol%s", plan->parts.count,
                       text_plural(plan->parts.count),
                       request->boundary == BOUNDARY_AUTOMATIC ? " with an automatic boundary" : "",
                       plan->cut_symbols, text_plural(plan->cut_symbols));
}

static void print_headroom(Buffer *out, uint64_t used, uint64_t limit, const char *limit_text)
{
    if (limit)
        buffer_printf(out, " of %s (%.0f%% free)", limit_text,
                      100 * (double)(limit - used) / (double)limit);
    buffer_add_char(out, '\n');
}

static void print_patterns(Buffer *out, const char *prefix, Strings patterns)
{
    for (size_t i = 0; i < patterns.count && i < MOST_LISTED; i++)
        buffer_printf(out, "    %s%s\n", prefix, patterns.items[i]);
    if (patterns.count > MOST_LISTED)
        buffer_printf(out, "    %s%zu more\n", *prefix ? prefix : "and ",
                      patterns.count - MOST_LISTED);
}

static void print_part(Buffer *out, const PlanPart *part, PartPatterns patterns)
{
    Arena *arena = out->arena;
    buffer_printf(out, "\n%s\n  size     %s", part->name, size_format(arena, part->size));
    print_headroom(out, part->size, part->limits.size, size_format(arena, part->limits.size));
    buffer_printf(out, "  exports  %" PRIu64, part->exports);
    print_headroom(out, part->exports, part->limits.exports,
                   text_format(arena, "%" PRIu64, part->limits.exports));
    if (part->is_lazy)
        buffer_add(out, "  loads    at the first call\n");
    if (part->file)
        buffer_printf(out, "  file     %s\n", part->file);
    if (part->deps.count)
        buffer_printf(out, "  needs    %s\n", strings_join(arena, part->deps, ", "));
    buffer_printf(out, "  members  %zu\n", part->members.count);
    print_patterns(out, "", patterns.match);
    print_patterns(out, "except ", patterns.except);
}

static void print_moves(Buffer *out, const PlanRequest *request, const Plan *plan)
{
    if (!plan->moved) {
        buffer_add(out, "\nNo file changes part.\n");
        return;
    }
    buffer_printf(out, "\n%zu file%s part:\n", plan->moved,
                  plan->moved == 1 ? " changes" : "s change");
    size_t listed = 0;
    EACH_REF (part, plan->parts) {
        EACH (index, part->members) {
            const Member *member = &request->members.items[index];
            if (member->home && !text_equal(member->home, part->name) && listed++ < MOST_LISTED)
                buffer_printf(out, "  %s: %s -> %s\n", member->name, member->home, part->name);
        }
    }
    if (listed > MOST_LISTED)
        buffer_printf(out, "  and %zu more\n", listed - MOST_LISTED);
}

void plan_print_remarks(Buffer *out, const PlanRequest *request, const Alternatives *found)
{
    Arena *arena = out->arena;
    PlanRequest marked = *request;
    marked.boundary = BOUNDARY_MARKED;
    if (found->marked)
        buffer_printf(out, "The boundary is automatic, since no marked plan fits: %s.\n",
                      plan_refusal(arena, &marked, found->marked));
    if (request->by_folder)
        return;
    if (found->plan.bound_size)
        buffer_printf(out,
                      "The parts are uneven, since %s cannot be divided. A --max-size below that "
                      "shows why.\n",
                      size_format(arena, found->plan.bound_size));
    if (!found->plan.balanced_size || !found->plan.cut_symbols)
        return;
    if (!found->plan.bound_size)
        buffer_printf(out,
                      "Balance, not a limit, drives this cut: no part may take over %s. --max-size "
                      "can allow more.\n",
                      size_format(arena, found->plan.balanced_size));
    if (found->by_folder)
        buffer_printf(out, "Whole folders would cut %" PRIu64 " symbol%s: add --by-folder.\n",
                      found->by_folder->cut_symbols, text_plural(found->by_folder->cut_symbols));
}

void plan_print_text(Buffer *out, const PlanRequest *request, const Alternatives *found)
{
    const Plan *plan = &found->plan;
    buffer_printf(out, "%s\n", plan_headline(out->arena, request, plan));
    plan_print_remarks(out, request, found);
    // A reader knows the sources, even where a plan file must name their objects.
    PlanRequest by_source = {0};
    EACH (member, request->members) {
        member.match_path = member_path(&member);
        vec_push(out->arena, &by_source.members, member);
    }
    const PartPatterns *patterns = patterns_choose(out->arena, &by_source, plan);
    for (size_t i = 0; i < plan->parts.count; i++)
        print_part(out, &plan->parts.items[i],
                   plan->parts.count > 1 ? patterns[i] : (PartPatterns){0});
    if (plan->parts.count == 1)
        return;

    if (request->homes.count)
        print_moves(out, request, plan);
    buffer_add_char(out, '\n');
    if (plan->unexported)
        buffer_printf(out,
                      "%" PRIu64 " of the cut symbols must be exported, which `cleave fix` does "
                      "once the parts exist.\n",
                      plan->unexported);
    buffer_add(out, "`-o plan.lua` writes this plan for a manifest or `cleave split`, and `-o "
                    "plan.cmake` for CMake.\n");
}
