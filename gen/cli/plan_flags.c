#include "cli/plan_flags.h"

#include <ctype.h>

#include "base/size.h"
#include "cli/arguments.h"
#include "plan/request.h"

const Flag flag_parts = {"--parts", "N", NULL, "Make exactly this many parts"};
const Flag flag_max_size = {"--max-size", "SIZE", NULL,
                            "The most that a part may take: 30% of the whole, or 1.5GiB"};
const Flag flag_max_exports = {"--max-exports", "N", NULL,
                               "The most symbols that a part may export"};
const Flag flag_pin = {"--pin", "GLOB=PART", NULL, "Put these files in that part; may be repeated"};
const Flag flag_together = {"--together", "GLOB", NULL,
                            "Keep these files in one part; may be repeated"};

const Flag flag_by_folder = {"--by-folder", NULL, NULL,
                             "Make parts of whole folders, named after them"};

const Flag flag_lazy = {"--lazy", "PART", NULL,
                        "Load this part at the first call into it; may be repeated"};

static bool read_size(const Invocation *invocation, PlanQuantities *given)
{
    const char *text = flag_value(invocation, &flag_max_size);
    if (!text)
        return true;
    if (text_ends(text, "%") && strspn(text, "0123456789.") == strlen(text) - 1) {
        char *end;
        given->percent = strtod(text, &end);
        if (*end == '%' && given->percent > 0 && given->percent <= 100)
            return true;
    } else if (size_parse(text, &given->size) && given->size) {
        return true;
    }
    command_misused(invocation,
                    "--max-size takes a size such as 1.5GiB, or a share up to 100%%, not '%s'",
                    text);
    return false;
}

bool plan_flags_read(const Invocation *invocation, PlanQuantities *given)
{
    if (!flag_number(invocation, &flag_parts, &given->parts) ||
        !flag_number(invocation, &flag_max_exports, &given->exports) ||
        !flag_number(invocation, &flag_jobs, &given->jobs) || !read_size(invocation, given))
        return false;
    if (given->parts > PLAN_MOST_PARTS)
        command_misused(invocation, "--parts can be at most %d", PLAN_MOST_PARTS);
    return given->parts <= PLAN_MOST_PARTS;
}

static void apply_quantities(PlanQuantities given, PlanRequest *request)
{
    if (given.percent > 0) {
        uint64_t total = 0;
        EACH_REF (member, request->members)
            total += member_size(member);
        given.size = (uint64_t)((double)total * given.percent / 100);
        given.size += !given.size;
    }
    for (size_t i = 0; i <= request->homes.count; i++) {
        Budget *limits =
            i < request->homes.count ? &request->homes.items[i].limits : &request->limits;
        limits->size = given.size ? given.size : limits->size;
        limits->exports = given.exports ? given.exports : limits->exports;
    }
    request->flagged = (Budget){given.size, given.exports};
    request->part_count = (uint32_t)given.parts;
    // With no limit to meet, the smallest cut would split off a file or two, so the parts are
    // balanced. Existing parts are not, unless their number changes.
    request->balance = !given.size && !given.exports && given.parts != request->homes.count;
}

static bool select_members(const Invocation *invocation, const PlanRequest *request,
                           const Flag *flag, const char *glob, Numbers *members)
{
    *members = request_select(invocation->arena, request, glob);
    if (members->count)
        return true;
    Strings paths = request_paths(invocation->arena, request);
    diag_error(invocation->diags, NOWHERE, "%s '%s' matches no member", flag->name, glob);
    if (!diag_suggest(invocation->diags, glob, paths) && paths.count)
        diag_help(invocation->diags,
                  "members have names such as '%s'; `*` stays within a folder, "
                  "and `**` spans folders",
                  paths.items[0]);
    return false;
}

static bool can_name_part(const char *name)
{
    for (const char *c = name; *c; c++)
        if (iscntrl((unsigned char)*c) || strchr("/\\|\"", *c))
            return false;
    return *name != '.' && *name != '-';
}

static Status apply_pin(const Invocation *invocation, const char *pin, PlanRequest *request)
{
    const char *equals = strrchr(pin, '=');
    if (!equals || equals == pin || !equals[1])
        return command_misused(invocation, "--pin takes GLOB=PART, not '%s'", pin);
    const char *glob = text_slice(invocation->arena, pin, (size_t)(equals - pin)),
               *part = equals + 1;
    if (!can_name_part(part) || text_equal(part, request->library))
        return command_misused(invocation, "'%s' cannot name a part", part);
    Numbers members;
    if (!select_members(invocation, request, &flag_pin, glob, &members))
        return STATUS_TROUBLE;
    EACH (index, members) {
        Member *member = &request->members.items[index];
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a request always has members
        if (member->pin && !text_equal(member->pin, part))
            return command_misused(invocation, "%s is pinned to both %s and %s", member->name,
                                   member->pin, part);
        member->pin = part;
    }
    return STATUS_OK;
}

static Status apply_placements(const Invocation *invocation, PlanRequest *request)
{
    Strings pins = flag_values(invocation, &flag_pin),
            sets = flag_values(invocation, &flag_together);
    EACH (pin, pins)
        if (apply_pin(invocation, pin, request) != STATUS_OK)
            return STATUS_TROUBLE;
    EACH (glob, sets) {
        Numbers members;
        if (!select_members(invocation, request, &flag_together, glob, &members))
            return STATUS_TROUBLE;
        vec_push(invocation->arena, &request->together, members);
    }
    return STATUS_OK;
}

bool plan_flags_apply(const Invocation *invocation, PlanQuantities given, PlanRequest *request)
{
    apply_quantities(given, request);
    request->by_folder = flag_given(invocation, &flag_by_folder);
    Strings lazy = flag_values(invocation, &flag_lazy);
    vec_append(invocation->arena, &request->lazy, lazy);
    return apply_placements(invocation, request) == STATUS_OK;
}

bool plan_flags_check_lazy(const Invocation *invocation, const PlanRequest *request,
                           const Plan *plan)
{
    Strings lazy = flag_values(invocation, &flag_lazy), names = {0};
    EACH_REF (part, plan->parts)
        vec_push(invocation->arena, &names, part->name);
    EACH (home, request->homes)
        vec_push(invocation->arena, &names, home.name);
    EACH (name, lazy) {
        if (plan->outcome != PLAN_FITS || strings_contain(names, name))
            continue;
        diag_error(invocation->diags, NOWHERE, "--lazy names '%s', which is no part", name);
        if (!diag_suggest(invocation->diags, name, names))
            diag_help(invocation->diags, "say which files it has, with --pin GLOB=%s", name);
        return false;
    }
    return true;
}
