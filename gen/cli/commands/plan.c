#include <ctype.h>

#include "base/file.h"
#include "base/path.h"
#include "base/size.h"
#include "cli/arguments.h"
#include "cli/workspace.h"
#include "manifest/layout.h"
#include "plan/print.h"
#include "plan/request.h"

static const Flag flag_parts = {"--parts", "N", NULL, "Make exactly this many parts"};
static const Flag flag_max_size = {"--max-size", "SIZE", NULL,
                                   "The most that a part may take: 30% of the whole, or 1.5GiB"};
static const Flag flag_max_exports = {"--max-exports", "N", NULL,
                                      "The most symbols that a part may export"};
static const Flag flag_pin = {"--pin", "GLOB=PART", NULL,
                              "Put these files in that part; may be repeated"};
static const Flag flag_together = {"--together", "GLOB", NULL,
                                   "Keep these files in one part; may be repeated"};
static const Flag flag_format = {"--format", "FORMAT", "text|json|lua|cmake",
                                 "How to print the plan"};

// The flags that hold numbers. Each is 0 if it was not given.
typedef struct {
    uint64_t parts, size, exports, jobs;
    double percent;
} Quantities;

static bool read_size(const Invocation *invocation, Quantities *given)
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

static bool read_quantities(const Invocation *invocation, Quantities *given)
{
    if (!flag_number(invocation, &flag_parts, &given->parts) ||
        !flag_number(invocation, &flag_max_exports, &given->exports) ||
        !flag_number(invocation, &flag_jobs, &given->jobs) || !read_size(invocation, given))
        return false;
    if (given->parts > PLAN_MOST_PARTS)
        command_misused(invocation, "--parts can be at most %d", PLAN_MOST_PARTS);
    return given->parts <= PLAN_MOST_PARTS;
}

static void apply_quantities(Quantities given, PlanRequest *request)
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
    // Left to itself, the smallest cut shaves off a file or two. But parts that exist may stay.
    request->balance = !given.size && !given.exports && given.parts != request->homes.count;
}

static bool select_members(const Invocation *invocation, const PlanRequest *request,
                           const Flag *flag, const char *glob, Numbers *members)
{
    *members = request_select(invocation->arena, request, glob);
    if (members->count)
        return true;
    Strings paths = {0};
    EACH_REF (member, request->members)
        vec_push(invocation->arena, &paths, member->match_path);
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

static bool names_files(const Invocation *invocation)
{
    const char *first = invocation->operands.items[0];
    if (front_end_chosen(invocation)->flag.name)
        return false;
    return invocation->operands.count > 1 || strchr(first, '/') ||
           strings_contain(STRINGS(".a", ".o", ".lib", ".obj"), path_extension(first)) ||
           (file_exists(first) && !file_is_folder(first) &&
            (strchr(first, '.') || !file_exists(LAYOUT_MANIFEST)));
}

static const Target *find_library(const Invocation *invocation, const Model *model)
{
    const char *name = invocation->operands.items[0];
    const Target *target = model_find_target(model, name);
    if (target && target->images.count)
        return target;
    if (target) {
        diag_error(invocation->diags, target->place, "%s has no sources to split", name);
        return NULL;
    }
    Strings names = {0};
    EACH (other, model->targets)
        vec_push(invocation->arena, &names, other->name);
    diag_error(invocation->diags, NOWHERE, "there is no library or file named '%s'", name);
    EACH (part, model->parts) {
        if (text_equal(part->name, name)) {
            diag_help(invocation->diags, "that is a part: plan its library, '%s'",
                      part->target->name);
            return NULL;
        }
    }
    // CMake's description of a build leaves out aliases, and an object library has no image.
    const char *colon = strrchr(name, ':');
    if (!diag_suggest(invocation->diags, colon ? colon + 1 : name, names) &&
        front_end_chosen(invocation)->flag.name)
        diag_help(invocation->diags, "for an alias, name the target that it stands for; for an "
                                     "object library, one that takes its objects");
    return NULL;
}

// Parts and targets share one set of names.
static bool check_pin_names(const Invocation *invocation, const Model *model)
{
    Strings pins = flag_values(invocation, &flag_pin);
    EACH (pin, pins) {
        const char *equals = strrchr(pin, '=');
        const Target *namesake = equals ? model_find_target(model, equals + 1) : NULL;
        if (namesake)
            return diag_error(invocation->diags, namesake->place,
                              "'%s' cannot name a part: a target has that name", namesake->name);
    }
    return true;
}

static Status read_members(Invocation *invocation, PlanRequest *request)
{
    Arena *arena = invocation->arena;
    Diags *diags = invocation->diags;
    if (names_files(invocation))
        return request_from_files(arena, invocation->operands, request, diags) ? STATUS_OK
                                                                               : STATUS_TROUBLE;
    if (invocation->operands.count > 1)
        return command_misused(invocation, "expected one target");

    Workspace workspace;
    if (!workspace_open(invocation, &workspace))
        return STATUS_TROUBLE;
    const Model *model = workspace.model;
    const Target *target = find_library(invocation, model);
    if (!target || !check_pin_names(invocation, model))
        return STATUS_TROUBLE;
    Status status =
        workspace_compile(&workspace, model_closure(arena, model, request_needs(model, target)));
    if (status != STATUS_OK)
        return status;
    return request_from_target(arena, model, target, request, diags) ? STATUS_OK : STATUS_TROUBLE;
}

static void print(const Invocation *invocation, const PlanRequest *request, const Plan *plan)
{
    const char *format = flag_value(invocation, &flag_format);
    bool is_text = !format || text_equal(format, "text"), fits = plan->outcome == PLAN_FITS;
    Buffer out = {.arena = invocation->arena};
    if (text_equal(format, "json"))
        plan_print_json(&out, request, plan);
    else if (fits && is_text)
        plan_print_text(&out, request, plan);
    else if (fits)
        (text_equal(format, "lua") ? plan_print_lua : plan_print_cmake)(&out, request, plan);
    command_print(&out);
    if (!is_text && plan->parts.count == 1 && !request->part_count)
        fprintf(stderr, "%s\n", plan_headline(invocation->arena, request, plan));
    plan_diagnose(request, plan, invocation->diags);
}

static Status run(Invocation *invocation)
{
    Quantities given = {0};
    if (!invocation->operands.count)
        return command_misused(invocation, "name a library, or some archives and objects");
    if (!read_quantities(invocation, &given))
        return STATUS_TROUBLE;
    PlanRequest request = {.threads = (unsigned)given.jobs};
    Status status = read_members(invocation, &request);
    if (status == STATUS_OK)
        status = apply_placements(invocation, &request);
    if (status != STATUS_OK)
        return status;
    apply_quantities(given, &request);

    Plan plan = plan_make(invocation->arena, &request);
    print(invocation, &request, &plan);
    return plan.outcome == PLAN_FITS ? STATUS_OK : STATUS_FAILED;
}

const Command command_plan = {
    .name = "plan",
    .operands = "LIBRARY | FILE...",
    .summary = "Propose a split of a library, or of archives and objects",
    .description =
        "Finds parts with no cycle among them that keep within the limits, and cuts as\n"
        "few symbols as it can. Without --parts it uses as few parts as fit. The limits\n"
        "default to the library's budget and to what the platform can link.\n"
        "\n"
        "A library that already has parts keeps their names, and few of its files move.\n"
        "If nothing fits, the exit status is 1, and the error names the cycle in the way\n"
        "and the references whose removal would break it up.",
    .flags = FLAGS(&flag_parts, &flag_max_size, &flag_max_exports, &flag_pin, &flag_together,
                   &flag_format),
    .uses_build_folder = true,
    .takes_any_front_end = true,
    .rank = 90,
    .run = run,
};
