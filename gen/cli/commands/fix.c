#include "cli/verdict.h"
#include "cli/workspace.h"
#include "fix/repair.h"

// Each round adds or corrects a macro, and few repairs uncover another; the limit stops two
// repairs from undoing each other for ever.
enum { MOST_ROUNDS = 8 };

static const Flag flag_dry_run = {"--dry-run", NULL, NULL,
                                  "Print the edits as a unified diff, and change nothing"};

// One look at the project as it stands.
typedef struct {
    Status compiled;
    CheckResult checked;
    Repairs repairs;
} FixRound;

// Leaves in the round's findings only those that are for a person. Returns how many others await
// the user's next build.
static size_t keep_leftovers(const Workspace *workspace, FixRound *round, bool is_preview)
{
    Findings *findings = &round->checked.findings;
    size_t awaiting = 0;
    findings->list.count = 0;
    EACH (repair, round->repairs.repairs) {
        bool awaits = !workspace->front_end->refresh && repair.outcome == OUTCOME_AWAITS_BUILD;
        awaiting += awaits;
        if (awaits || (is_preview && repair.outcome == OUTCOME_EDITED))
            continue;
        vec_push(findings->arena, &findings->list, repair.finding);
        if (repair.reason)
            finding_note(findings, repair.finding, "not repaired: %s", repair.reason);
        if (repair.is_marked && repair.finding->help && text_starts(repair.finding->help, "add "))
            repair.finding->help = NULL;
        repair.finding->is_fixable = false;
    }
    findings_settle(findings);
    return awaiting;
}

static Status preview(const Workspace *workspace, FixRound *round)
{
    Arena *arena = workspace->invocation->arena;
    Buffer diff = {.arena = arena}, rest = {.arena = arena};
    if (!patch_print(&diff, &round->repairs.patch, workspace->model->source_dir,
                     workspace->invocation->diags))
        return STATUS_TROUBLE;
    command_print(&diff);
    keep_leftovers(workspace, round, true);
    findings_print_text(&rest, &round->checked.findings, terminal_palette(stderr));
    fputs(buffer_text(&rest), stderr);
    return verdict_status(workspace->invocation, &round->checked.findings);
}

static Status recompile(void *context)
{
    Workspace *workspace = context;
    return workspace_refresh(workspace, workspace->model->images);
}

// Checks the project as it stands, and plans the next edits.
static bool examine(Workspace *workspace, FixRound *round)
{
    Invocation *invocation = workspace->invocation;
    CheckRequest request = {.inputs = INPUT_DECLARATIONS, .is_quiet = true};
    round->compiled = workspace_check(workspace, request, &round->checked);
    return round->checked.graph &&
           repairs_plan(invocation->arena, round->checked.graph, &round->checked.findings,
                        workspace->jobs, &round->repairs, invocation->diags);
}

// Edits that break a sound build are taken back.
static bool apply(Workspace *workspace, FixRound *round)
{
    Invocation *invocation = workspace->invocation;
    Verifier verifier = {repairs_check_syntax, &round->repairs};
    if (workspace->front_end->refresh)
        verifier = (Verifier){round->compiled == STATUS_OK ? recompile : NULL, workspace};
    if (!repairs_apply(&round->repairs, verifier, invocation->diags))
        return false;
    Buffer text = {.arena = invocation->arena};
    repairs_describe(&round->repairs, &text, invocation->diags);
    verdict_announce(invocation, &text);
    return true;
}

static Status conclude(const Workspace *workspace, FixRound *round, size_t edits)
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
    return verdict_deliver(invocation, &round->checked.findings, checked);
}

static Status run(Invocation *invocation)
{
    bool is_dry = flag_given(invocation, &flag_dry_run);
    if (is_dry && !verdict_is_text(invocation))
        return command_misused(invocation, "--dry-run prints a diff, and takes no --format");
    Workspace workspace;
    if (!workspace_open(invocation, &workspace))
        return STATUS_TROUBLE;
    Map refused = {0};
    for (size_t rounds = 0, edits = 0;; rounds++) {
        FixRound round = {.repairs.refused = &refused};
        if (!examine(&workspace, &round))
            return STATUS_TROUBLE;
        if (is_dry || !round.repairs.changes.count || rounds == MOST_ROUNDS) {
            Status status =
                is_dry ? preview(&workspace, &round) : conclude(&workspace, &round, edits);
            return status != STATUS_OK ? status : refused.count ? STATUS_FAILED : round.compiled;
        }
        if (!apply(&workspace, &round))
            return STATUS_TROUBLE;
        edits += round.repairs.changes.count;
    }
}

const Command command_fix = {
    .name = "fix",
    .summary = "Repair export macros in the sources",
    .description =
        "Adds the export macros that are missing, corrects those that are wrong, and\n"
        "includes their headers. Then it checks again, and lists what is left for a\n"
        "person. Every other byte stays as it is, and no generated file, or file outside\n"
        "the source folder, is touched. Needs libclang.",
    .flags = FLAGS(&flag_dry_run, &flag_findings_format, &flag_strict),
    .uses_build_folder = true,
    .takes_any_front_end = true,
    .rank = 70,
    .run = run,
};
