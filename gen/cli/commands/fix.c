#include "check/check.h"
#include "cli/verdict.h"
#include "cli/workspace.h"
#include "fix/repair.h"

// Each round adds or corrects a macro, and few repairs uncover another; this only ends a quarrel.
enum { MOST_ROUNDS = 8 };

static const Flag flag_dry_run = {"--dry-run", NULL, NULL,
                                  "Print the edits as a unified diff, and change nothing"};

// One look at the project as it stands.
typedef struct {
    Findings findings;
    Repairs repairs;
} Round;

static bool examine(Workspace *workspace, Round *round)
{
    Arena *arena = workspace->invocation->arena;
    Diags *diags = workspace->invocation->diags;
    const Model *model = workspace->model;
    round->findings = (Findings){.arena = arena, .root = model->source_dir};
    Graph *graph = graph_load(arena, model, model->images, GRAPH_FOR_CHECKS, diags);
    CheckOptions options = {INPUT_BUILD | INPUT_DECLARATIONS, workspace->jobs};
    return graph && check_run(graph, options, &round->findings, diags) &&
           repairs_plan(arena, graph, &round->findings, workspace->jobs, &round->repairs, diags);
}

// Leaves in the round's findings only those that are for a person. Returns how many others await
// CMake's next build.
static size_t keep_leftovers(const Workspace *workspace, Round *round, bool is_preview)
{
    Findings *findings = &round->findings;
    size_t awaiting = 0;
    findings->list.count = 0;
    EACH (repair, round->repairs.repairs) {
        bool awaits = workspace->is_cmake && repair.outcome == OUTCOME_AWAITS_BUILD;
        awaiting += awaits;
        if (awaits || (is_preview && repair.outcome == OUTCOME_EDITED))
            continue;
        vec_push(findings->arena, &findings->list, repair.finding);
        if (repair.reason)
            finding_note(findings, repair.finding, "not repaired: %s", repair.reason);
        if (repair.finding->help)
            repair.finding->help =
                text_replace(findings->arena, repair.finding->help, ", or run `cleave fix`", "");
    }
    findings_settle(findings);
    return awaiting;
}

static Status preview(const Workspace *workspace, Round *round)
{
    Arena *arena = workspace->invocation->arena;
    Buffer diff = {.arena = arena}, rest = {.arena = arena};
    patch_print(&diff, &round->repairs.patch, workspace->model->source_dir);
    command_print(&diff);
    keep_leftovers(workspace, round, true);
    findings_print_text(&rest, &round->findings, terminal_palette(stderr));
    fputs(buffer_text(&rest), stderr);
    bool is_strict = flag_given(workspace->invocation, &flag_strict);
    return findings_count(&round->findings, LEVEL_ERROR) ||
                   (is_strict && round->findings.list.count)
               ? STATUS_FAILED
               : STATUS_OK;
}

// CMake's objects are read as they are, and the findings say which are stale.
static Status compile(Workspace *workspace)
{
    return workspace->is_cmake ? STATUS_OK : workspace_compile(workspace, workspace->model->images);
}

// Writes the round's edits and compiles them. They are taken back if they break a sound build.
static Status apply(Workspace *workspace, const Repairs *repairs, Status *compiled)
{
    Invocation *invocation = workspace->invocation;
    if (!patch_write(&repairs->patch, invocation->diags))
        return STATUS_TROUBLE;
    Status before = *compiled;
    *compiled = compile(workspace);
    if (before == STATUS_OK && *compiled == STATUS_FAILED) {
        if (!patch_undo(&repairs->patch, invocation->diags))
            return STATUS_TROUBLE;
        diag_error(invocation->diags, NOWHERE,
                   "the repairs do not compile, so they were taken back");
        diag_help(invocation->diags,
                  "`cleave fix --dry-run` prints them, for editing and applying by hand");
        return STATUS_FAILED;
    }
    Buffer text = {.arena = invocation->arena};
    EACH (change, repairs->changes)
        buffer_printf(&text, "%s:%u: %s\n", change.place.file, change.place.line, change.action);
    verdict_announce(invocation, &text);
    return *compiled == STATUS_TROUBLE ? STATUS_TROUBLE : STATUS_OK;
}

static Status conclude(const Workspace *workspace, Round *round, size_t edits)
{
    Invocation *invocation = workspace->invocation;
    size_t awaiting = keep_leftovers(workspace, round, false);
    Buffer text = {.arena = invocation->arena};
    if (awaiting)
        buffer_printf(&text, "%zu finding%s repaired in the sources; build, then check again\n",
                      awaiting, text_plural(awaiting));
    verdict_announce(invocation, &text);
    const char *checked = edits ? text_format(invocation->arena, "the project, after %zu edit%s",
                                              edits, text_plural(edits))
                                : "the project, which was not edited";
    return verdict_deliver(invocation, &round->findings, checked);
}

static Status run(Invocation *invocation)
{
    bool is_dry = flag_given(invocation, &flag_dry_run);
    if (is_dry && !verdict_is_text(invocation))
        return command_misused(invocation, "--dry-run prints a diff, and takes no --format");
    Workspace workspace;
    if (!workspace_open(invocation, &workspace))
        return STATUS_TROUBLE;
    Status compiled = compile(&workspace), status = STATUS_OK;
    for (size_t rounds = 0, edits = 0; status == STATUS_OK; rounds++) {
        Round round;
        if (compiled == STATUS_TROUBLE || !examine(&workspace, &round))
            return STATUS_TROUBLE;
        if (is_dry || !round.repairs.changes.count || rounds == MOST_ROUNDS) {
            status = is_dry ? preview(&workspace, &round) : conclude(&workspace, &round, edits);
            return status == STATUS_OK ? compiled : status;
        }
        status = apply(&workspace, &round.repairs, &compiled);
        edits += round.repairs.changes.count;
    }
    return status;
}

const Command command_fix = {
    .name = "fix",
    .summary = "Repair export macros in the sources",
    .description =
        "Adds the export macros that are missing, corrects those that are wrong, and\n"
        "includes their headers. Then it checks again, and lists what is left for a\n"
        "person. Every other byte stays as it is, and no generated file, or file outside\n"
        "the source folder, is touched. Needs libclang.",
    .flags = FLAGS(&flag_dry_run, &flag_findings_format, &flag_strict, CMAKE_FLAGS),
    .uses_build_folder = true,
    .rank = 70,
    .run = run,
};
