#include "base/file.h"
#include "base/path.h"
#include "cli/plan_flags.h"
#include "cli/workspace.h"
#include "manifest/layout.h"
#include "plan/print.h"
#include "plan/request.h"

static const Flag flag_boundary = {"--boundary", "KIND", "marked|automatic",
                                   "Whether symbols cross by export macros, or need nothing"};
static const Flag flag_format = {"--format", "FORMAT", "text|json|lua|cmake",
                                 "How to print the plan"};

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
    PlanQuantities given = {0};
    if (!invocation->operands.count)
        return command_misused(invocation, "name a library, or some archives and objects");
    if (!plan_flags_read(invocation, &given))
        return STATUS_TROUBLE;
    PlanRequest request = {.threads = (unsigned)given.jobs};
    Status status = read_members(invocation, &request);
    if (status != STATUS_OK)
        return status;
    if (!plan_flags_apply(invocation, given, &request))
        return STATUS_TROUBLE;
    const char *boundary = flag_value(invocation, &flag_boundary);
    if (boundary)
        request.boundary = text_equal(boundary, "marked") ? BOUNDARY_MARKED : BOUNDARY_AUTOMATIC;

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
    .flags = FLAGS(PLAN_FLAGS, &flag_boundary, &flag_format),
    .uses_build_folder = true,
    .takes_any_front_end = true,
    .rank = 90,
    .run = run,
};
