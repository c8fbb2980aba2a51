#include "base/file.h"
#include "base/path.h"
#include "cli/plan_flags.h"
#include "cli/plan_output.h"
#include "cli/workspace.h"
#include "manifest/layout.h"
#include "plan/print.h"
#include "plan/request.h"

static const Flag flag_boundary = {"--boundary", "KIND", "marked|automatic",
                                   "Whether symbols cross by export macros, or need nothing"};

static const Flag flag_inexact = {
    "--inexact",
    .help = "Let marked parts separate prebuilt objects that share a registry or a cache"};

static bool names_files(const Invocation *invocation)
{
    const char *first = invocation->operands.items[0];
    if (front_end_chosen(invocation)->flag.name)
        return false;
    return invocation->operands.count > 1 || strchr(first, '/') ||
           platform_file_kind(first) == FILE_OBJECT || platform_file_kind(first) == FILE_ARCHIVE ||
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

static BoundaryKind choose_boundary(const Invocation *invocation, BoundaryKind otherwise)
{
    const char *name = flag_value(invocation, &flag_boundary);
    return !name ? otherwise : text_equal(name, "marked") ? BOUNDARY_MARKED : BOUNDARY_AUTOMATIC;
}

// Leaves `*model` alone for bare files.
static Status read_members(Invocation *invocation, PlanRequest *request, const Model **model)
{
    Arena *arena = invocation->arena;
    Diags *diags = invocation->diags;
    if (names_files(invocation)) {
        request->boundary = choose_boundary(invocation, BOUNDARY_MARKED);
        return request_from_files(arena, invocation->operands, request, diags) ? STATUS_OK
                                                                               : STATUS_TROUBLE;
    }
    if (invocation->operands.count > 1)
        return command_misused(invocation, "expected one target");

    Workspace workspace;
    if (!workspace_open(invocation, &workspace))
        return STATUS_TROUBLE;
    *model = workspace.model;
    const Target *target = find_library(invocation, *model);
    if (!target || !check_pin_names(invocation, *model))
        return STATUS_TROUBLE;
    request->boundary = choose_boundary(invocation, target->boundary);
    Status status =
        workspace_compile(&workspace, request_needs(arena, *model, target, request->boundary));
    if (status != STATUS_OK)
        return status;
    return request_from_target(arena, *model, target, request, diags) ? STATUS_OK : STATUS_TROUBLE;
}

static Status run(Invocation *invocation)
{
    PlanQuantities given = {0};
    if (!invocation->operands.count)
        return command_misused(invocation, "name a library, or some archives and objects");
    if (!plan_flags_read(invocation, &given))
        return STATUS_TROUBLE;
    PlanRequest request = {.closes_lazy = true,
                           .is_inexact = flag_given(invocation, &flag_inexact),
                           .threads = (unsigned)given.jobs};
    const Model *model = NULL;
    Status status = read_members(invocation, &request, &model);
    if (status != STATUS_OK)
        return status;
    PlanOutput output;
    if (!plan_output_open(&output, invocation, model, &request) ||
        !plan_flags_apply(invocation, given, &request))
        return STATUS_TROUBLE;

    request.may_turn_automatic = !model && !flag_given(invocation, &flag_boundary);
    Alternatives found = alternatives_find(invocation->arena, &request);
    if (!plan_flags_check_lazy(invocation, &request, &found.plan) ||
        !plan_output_write(&output, &request, &found))
        return STATUS_TROUBLE;
    plan_diagnose(&request, &found, invocation->diags);
    return found.plan.outcome == PLAN_FITS ? STATUS_OK : STATUS_FAILED;
}

const Command command_plan = {
    .name = "plan",
    .operands = "LIBRARY | FILE...",
    .summary = "Propose a split of a library, or of archives and objects",
    .description =
        "Finds parts that keep within the limits and behave as the merged library does,\n"
        "and cuts as few symbols as it can. Without --parts it uses as few parts as fit.\n"
        "The limits default to the library's budget and to what the platform can link.\n"
        "\n"
        "Marked parts have no cycle among them, and automatic ones may. The boundary is\n"
        "the library's own; for files, marked if that fits and otherwise automatic.\n"
        "\n"
        "Parts that the library or the file of -o already has keep their names, and few\n"
        "files move. If nothing fits, the exit status is 1, and the error names the\n"
        "members in the way and the references whose removal would free them.",
    .flags = FLAGS(PLAN_FLAGS, &flag_boundary, &flag_inexact, &flag_plan_format, &flag_plan_output),
    .uses_build_folder = true,
    .takes_any_front_end = true,
    .rank = 90,
    .run = run,
};
