#include <inttypes.h>

#include "base/size.h"
#include "obj/demangle.h"
#include "plan/print.h"

enum { MOST_MEMBERS = 20, MOST_REFERENCES = 20 };

static const char *name_of(const PlanRequest *request, uint32_t member)
{
    return request->members.items[member].name;
}

static const char *readable(Arena *arena, const char *symbol)
{
    return demangle_all(arena, STRINGS(symbol)).items[0];
}

static void add_more(Buffer *list, size_t count, size_t shown)
{
    if (count > shown)
        buffer_printf(list, "\n    and %zu more, which `--format json` lists", count - shown);
}

static void note_members(const PlanRequest *request, const Plan *plan, Diags *diags)
{
    Buffer list = {.arena = diags->arena};
    for (size_t i = 0; i < plan->group.count && i < MOST_MEMBERS; i++) {
        const Member *member = &request->members.items[plan->group.items[i]];
        buffer_printf(&list, "\n    %s (%s)", member->name,
                      size_format(diags->arena, member_size(member)));
    }
    add_more(&list, plan->group.count, MOST_MEMBERS);
    diag_note(diags, "the members:%s", buffer_text(&list));
}

static Buffer list_references(const PlanRequest *request, MemberUses references, Diags *diags)
{
    Buffer list = {.arena = diags->arena};
    for (size_t i = 0; i < references.count && i < MOST_REFERENCES; i++) {
        const MemberUse *reference = &references.items[i];
        buffer_printf(&list, "\n    %s uses %s, %s in %s", name_of(request, reference->user),
                      readable(diags->arena, reference->symbol),
                      reference->binds ? text_concat(diags->arena, reference->binds, ",")
                                       : "defined",
                      name_of(request, reference->provider));
    }
    return list;
}

static void note_bonds(const PlanRequest *request, MemberUses bonds, Diags *diags)
{
    Buffer list = list_references(request, bonds, diags);
    diag_note(diags, "these must share a file%s:%s",
              bonds.count > MOST_REFERENCES ? ", among others" : "", buffer_text(&list));
}

static void note_breakers(const PlanRequest *request, MemberUses breakers, Diags *diags)
{
    Buffer list = list_references(request, breakers, diags);
    add_more(&list, breakers.count, MOST_REFERENCES);
    const char *these = breakers.count == 1
                            ? "this reference"
                            : text_format(diags->arena, "these %zu references", breakers.count);
    diag_note(diags, "removing %s would break it up:%s", these, buffer_text(&list));
}

// "a cycle of 12 members", and so on.
static const char *describe_group(Arena *arena, const PlanRequest *request, const Plan *plan)
{
    if (plan->group.count == 1)
        return name_of(request, plan->group.items[0]);
    if (!plan->breakers.count && request->by_folder)
        return text_format(arena, "the folder of %s, with %zu members,",
                           name_of(request, plan->group.items[0]), plan->group.count);
    if (!plan->breakers.count)
        return text_format(arena,
                           "a group of %zu members that --together, --pin, a shared name, a unity "
                           "file or device code binds",
                           plan->group.count);
    size_t bound = plan->group.count - plan->cycle_length;
    if (!bound)
        return text_format(arena, "a cycle of %zu members", plan->cycle_length);
    if (plan->cycle_length)
        return text_format(arena, "a cycle of %zu members (%s), with %zu more bound to it,",
                           plan->cycle_length, size_format(arena, plan->cycle_size), bound);
    bool any_hidden = false;
    EACH (reference, plan->breakers)
        any_hidden |= reference.binds != NULL;
    if (any_hidden)
        return text_format(arena, "a group of %zu members that must share a file", bound);
    return text_format(arena, "a group of %zu members that references bind, given %s,", bound,
                       request->by_folder ? "--by-folder" : "--together and --pin");
}

static void explain_weight(const PlanRequest *request, const Plan *plan, Diags *diags)
{
    Arena *arena = diags->arena;
    const char *group = describe_group(arena, request, plan);
    bool by_size = plan->group_size > plan->group_limits.size;
    uint64_t percent = by_size ? (plan->group_size * 100 - 1) / plan->total_size + 1 : 0;
    if (by_size)
        diag_error(diags, NOWHERE,
                   "no plan fits: %s takes %s (%.0f%% of the whole), and a part may take %s", group,
                   size_format(arena, plan->group_size),
                   100 * (double)plan->group_size / (double)plan->total_size,
                   size_format(arena, plan->group_limits.size));
    else
        diag_error(diags, NOWHERE,
                   "no plan fits: %s has %" PRIu64 " exports, and a part may have %" PRIu64, group,
                   plan->group_exports, plan->group_limits.exports);
    const char *cure = plan->breakers.count     ? "remove those references"
                       : plan->group.count == 1 ? "divide that file"
                       : request->by_folder     ? "leave out --by-folder"
                                                : "keep less together";
    Budget limits = plan->group_limits;
    bool is_flagged = by_size ? request->flagged.size : request->flagged.exports;
    bool is_platforms = by_size ? limits.size == request->platform.size
                                : limits.exports == request->platform.exports;
    if (is_platforms && !is_flagged)
        diag_help(diags, "%s; the limit is the platform's", cure);
    else if (!by_size)
        diag_help(diags, "%s, or raise %s to %" PRIu64 " or more", cure,
                  is_flagged ? "--max-exports" : "`budget.exports`", plan->group_exports);
    else if (is_flagged)
        diag_help(diags, "%s, or raise --max-size to %" PRIu64 "%% or more", cure, percent);
    else
        diag_help(diags, "%s, or raise `budget.size` to %" PRIu64 " bytes or more", cure,
                  plan->group_size);
}

static void explain_pins(const PlanRequest *request, const Plan *plan, Diags *diags)
{
    const Member *first = NULL;
    EACH (index, plan->group) {
        const Member *member = &request->members.items[index];
        if (!member->pin || (first && text_equal(member->pin, first->pin)))
            continue;
        if (first) {
            diag_error(diags, NOWHERE,
                       "no plan fits: %s is pinned to %s and %s to %s, but %s holds both",
                       first->name, first->pin, member->name, member->pin,
                       describe_group(diags->arena, request, plan));
            return;
        }
        first = member;
    }
}

static void explain_groups(const PlanRequest *request, uint32_t count, Diags *diags)
{
    Map seen = {0};
    EACH_REF (member, request->members) {
        if (!map_add(diags->arena, &seen, member->match_path)) {
            diag_note(diags, "several members are named %s, and no pattern can tell them apart",
                      member->name);
            break;
        }
    }
    if (count < request->members.count && !request->by_folder)
        diag_help(
            diags,
            "to see what holds the largest group together, ask for a --max-size below its size");
}

static bool lacks_members(const PlanRequest *request)
{
    return request->members.count < request->part_count;
}

static void explain_count(const PlanRequest *request, const Plan *plan, Diags *diags)
{
    uint32_t asked = request->part_count, possible = plan->possible_parts;
    if (lacks_members(request))
        diag_error(diags, NOWHERE, "no plan fits: %zu member%s cannot fill %u parts",
                   request->members.count, text_plural(request->members.count), asked);
    else if (plan->outcome == PLAN_TOO_FEW_GROUPS)
        diag_error(diags, NOWHERE,
                   "no plan fits: the %s form only %u group%s that can be separated, "
                   "too few for %u parts",
                   request->by_folder ? "folders" : "members", possible, text_plural(possible),
                   asked ? asked : 2);
    else if (plan->outcome == PLAN_TOO_FEW_PARTS)
        diag_error(diags, NOWHERE,
                   "no plan fits: %u part%s cannot hold everything within the limits and pins",
                   asked, text_plural(asked));
    else
        diag_error(diags, NOWHERE,
                   "no plan fits: found no split into %s%u part%s within the limits",
                   asked ? "" : "up to ", asked ? asked : PLAN_MOST_PARTS, text_plural(asked));
    if (plan->outcome == PLAN_TOO_FEW_GROUPS)
        explain_groups(request, possible, diags);
    else
        diag_help(diags, "%sraise the limits",
                  possible ? text_format(diags->arena, "use --parts %u, or ", possible) : "");
}

static void explain_given(const Plan *plan, Diags *diags)
{
    Arena *arena = diags->arena;
    EACH_REF (part, plan->parts) {
        if (part->limits.size && part->size > part->limits.size)
            diag_error(diags, NOWHERE, "the plan no longer fits: %s takes %s, and may take %s",
                       part->name, size_format(arena, part->size),
                       size_format(arena, part->limits.size));
        else if (part->limits.exports && part->exports > part->limits.exports)
            diag_error(diags, NOWHERE,
                       "the plan no longer fits: %s has %" PRIu64 " exports, and may have %" PRIu64,
                       part->name, part->exports, part->limits.exports);
        else
            continue;
        diag_help(diags, "run `cleave plan` again");
    }
}

static void note_waived(const PlanRequest *request, const Plan *plan, Diags *diags)
{
    for (size_t i = 0; i < plan->waived.count && i < MOST_REFERENCES; i++) {
        const MemberUse *bond = &plan->waived.items[i];
        diag_note(diags, "%s, %s, in %s and %s", readable(diags->arena, bond->symbol), bond->binds,
                  name_of(request, bond->provider), name_of(request, bond->user));
    }
}

static void explain_inexact(const PlanRequest *request, const Plan *plan, Diags *diags)
{
    diag_error(diags, NOWHERE,
               "no plan fits: marked parts of these sizes would separate the users of a registry "
               "or a static, and so could behave differently");
    note_waived(request, plan, diags);
    diag_help(diags, "if you know that to be harmless, add --inexact");
}

static void warn_of_waived(const PlanRequest *request, const Plan *plan, Diags *diags)
{
    if (!plan->waived.count)
        return;
    diag_warning(diags, NOWHERE, "--inexact separates the users of these");
    note_waived(request, plan, diags);
}

void plan_warn_of_deferred(const PlanRequest *request, const Plan *plan, Diags *diags)
{
    EACH (member, plan->deferred)
        diag_warning(
            diags, IN_FILE(name_of(request, member)),
            "this must join a lazy part, so its initialisers will wait for the first call");
}

static void warn_of_non_pic(const PlanRequest *request, Diags *diags)
{
    EACH_REF (member, request->members) {
        if (member->object->non_pic) {
            diag_warning(diags, NOWHERE, "%s cannot go into a shared library: %s", member->name,
                         member->object->non_pic);
            diag_help(diags, "compile it, and any others like it, with -fPIC");
            break;
        }
    }
}

// A budget and the platform count all that is linked. --max-size counts just the members.
static void warn_of_pulled(const PlanRequest *request, const Plan *plan, Diags *diags)
{
    uint64_t pulled = 0;
    EACH_REF (object, request->pulled)
        pulled += sections_total(object->sizes);
    EACH_REF (part, plan->parts) {
        uint64_t limit = part->limits.size;
        if (request->flagged.size || !limit || part->size + pulled <= limit)
            continue;
        diag_warning(diags, NOWHERE,
                     "%s may go over its limit of %s: its size leaves out up to %s from static "
                     "libraries",
                     plan->parts.count > 1 ? part->name : request->library,
                     size_format(diags->arena, limit), size_format(diags->arena, pulled));
        if (pulled < limit)
            diag_help(diags, "to leave room, use --max-size %" PRIu64, limit - pulled);
        return;
    }
}

static void explain(const PlanRequest *request, const Plan *plan, Diags *diags)
{
    if (plan->outcome == PLAN_GROUP_TOO_LARGE)
        explain_weight(request, plan, diags);
    else if (plan->outcome == PLAN_PINS_INSEPARABLE)
        explain_pins(request, plan, diags);
    else if (plan->outcome == PLAN_LAZY_DATA)
        lazy_data_diagnose(plan->lazy_data.items, plan->lazy_data.count, diags);
    else if (plan->outcome == PLAN_GIVEN_TOO_LARGE)
        explain_given(plan, diags);
    else if (plan->outcome == PLAN_INEXACT)
        explain_inexact(request, plan, diags);
    else
        explain_count(request, plan, diags);
}

const char *plan_refusal(Arena *arena, const PlanRequest *request, const Plan *plan)
{
    Diags said = {.arena = arena};
    explain(request, plan, &said);
    const char *message = said.list.count ? said.list.items[0].message : "",
               *cause = strstr(message, ": ");
    return cause ? cause + 2 : message;
}

static void note_automatic(const PlanRequest *request, const Plan *plan, Diags *diags)
{
    PlanRequest automatic = *request;
    automatic.boundary = BOUNDARY_AUTOMATIC;
    if (plan->outcome == PLAN_FITS)
        diag_note(diags,
                  "`--boundary automatic` would give %zu part%s, cutting %" PRIu64 " symbol%s",
                  plan->parts.count, text_plural(plan->parts.count), plan->cut_symbols,
                  text_plural(plan->cut_symbols));
    else
        diag_note(diags, "an automatic boundary would not fit either: %s",
                  plan_refusal(diags->arena, &automatic, plan));
}

void plan_diagnose(const PlanRequest *request, const Alternatives *found, Diags *diags)
{
    const Plan *plan = &found->plan;
    if (plan->outcome == PLAN_FITS) {
        warn_of_waived(request, plan, diags);
        plan_warn_of_deferred(request, plan, diags);
        warn_of_non_pic(request, diags);
        warn_of_pulled(request, plan, diags);
        return;
    }
    explain(request, plan, diags);
    if (plan->group.count > 1)
        note_members(request, plan, diags);
    if (plan->breakers.count)
        note_breakers(request, plan->breakers, diags);
    if (plan->bonds.count)
        note_bonds(request, plan->bonds, diags);
    if (found->automatic && !lacks_members(request))
        note_automatic(request, found->automatic, diags);
}
