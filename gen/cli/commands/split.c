#include "split/split.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/size.h"
#include "cli/arguments.h"
#include "cli/given_plan.h"
#include "cli/plan_flags.h"
#include "graph/span.h"
#include "plan/print.h"
#include "plan/request.h"
#include "split/flag_rules.h"
#include "split/sources.h"

static const Flag flag_plan = {"--plan", "FILE", NULL,
                               "Follow this plan, as `cleave plan --format lua` writes it"};
static const Flag flag_cmake = {"--cmake", "BUILD_DIR", NULL,
                                "Match --plan against sources, as cleave_split does"};
static const Flag flag_numbered = {"--numbered", NULL, NULL,
                                   "Name the parts part1, part2 and so on"};
static const Flag flag_format = {"--format", "FORMAT", "text|json",
                                 "Print the plan, with each part's file"};

typedef struct {
    Invocation *invocation;
    PlanQuantities given;
    const char *settings; // the flags that shape the plan
    unsigned threads;
    MergedLink link;
    const LinkState *state;
    PlanRequest request;
    Plan plan;
} Splitter;

static const char *describe_settings(const Invocation *invocation)
{
    Buffer text = {.arena = invocation->arena};
    EACH (argument, invocation->arguments)
        if (argument.flag != &flag_format && argument.flag != &flag_jobs &&
            argument.flag != &flag_directory)
            buffer_printf(&text, "%s=%s\n", argument.flag->name,
                          argument.value ? argument.value : "");
    return buffer_text(&text);
}

static bool fits_in_one(const PlanRequest *request)
{
    uint64_t size = 0;
    EACH_REF (member, request->members)
        size += member_size(member);
    return size <= request->limits.size && !request->limits.exports && !request->by_folder &&
           !vec_any(request->members, member, member.pin);
}

static void prepare_lazy_parts(Splitter *splitter)
{
    const MergedLink *link = &splitter->link;
    PlanRequest *request = &splitter->request;
    strings_sort_unique(&request->lazy);
    if (!platform_loads_lazily(&link->graph->model->platform)) {
        EACH (name, request->lazy)
            diag_warning(splitter->invocation->diags, NOWHERE, "the part '%s' " PLATFORM_NOT_LAZY,
                         name);
        request->lazy.count = 0;
    }
    for (size_t i = 0; i < link->units.count && request->lazy.count; i++)
        request->members.items[i].is_taken_by_need =
            laziness_is_taken_by_need(link->node, link->units.items[i]);
}

static bool is_whole(const Plan *plan)
{
    return plan->parts.count == 1 && !plan->parts.items[0].is_lazy;
}

// False if a file could not be read, or a flag is wrong.
static bool make_plan(Splitter *splitter)
{
    Invocation *invocation = splitter->invocation;
    Arena *arena = invocation->arena;
    PlanRequest *request = &splitter->request;
    const MergedLink *link = &splitter->link;
    const char *file = flag_value(invocation, &flag_plan);
    bool stands_alone = true;
    *request = (PlanRequest){.boundary = BOUNDARY_AUTOMATIC,
                             .numbers_parts = flag_given(invocation, &flag_numbered),
                             .threads = splitter->threads};
    request->wrapped = link->node->policy.wrapped;
    request->assignments = flag_rules_values(arena, link, "defsym");
    request->exported = merged_link_listed_exports(arena, link);
    if (!request_from_link(arena, link->graph, link->units, request, invocation->diags))
        return false;
    EACH_REF (member, request->members) {
        const char *source = map_get(&link->source_of, member->file);
        if (source)
            member->name = member->match_path = source;
    }
    if (!plan_flags_apply(invocation, splitter->given, request) ||
        (file && !given_plan_follow(arena, file, flag_value(invocation, &flag_cmake), request,
                                    &stands_alone, invocation->diags)))
        return false;
    if (!stands_alone)
        splitter->state = NULL;
    prepare_lazy_parts(splitter);
    PlanRequest as_before = *request;
    if (!file && (request->part_count || !fits_in_one(request)) &&
        split_recall_plan(arena, link, splitter->settings, &as_before)) {
        splitter->plan = plan_make(arena, &as_before);
        if (splitter->plan.outcome == PLAN_FITS && !splitter->plan.moved)
            return true;
    }
    splitter->plan = plan_make(arena, request);
    return plan_flags_check_lazy(invocation, request, &splitter->plan);
}

static void print(const Splitter *splitter)
{
    const char *format = flag_value(splitter->invocation, &flag_format);
    Buffer out = {.arena = splitter->invocation->arena};
    Alternatives found = {.plan = splitter->plan};
    if (text_equal(format, "json"))
        plan_print_json(&out, &splitter->request, &found);
    else if (format && splitter->plan.outcome == PLAN_FITS && splitter->plan.parts.count)
        plan_print_text(&out, &splitter->request, &found);
    command_print(&out);
}

// Standard output is the plan's, if that is asked for.
static Status run_unchanged(Splitter *splitter)
{
    Invocation *invocation = splitter->invocation;
    Strings command;
    if (!merged_link_command(invocation->arena, &splitter->link, &command, invocation->diags))
        return STATUS_TROUBLE;
    Process process = {command, .output = flag_given(invocation, &flag_format) ? STREAM_JOIN
                                                                               : STREAM_INHERIT};
    ProcessResult result;
    if (!process_run(invocation->arena, &process, &result, invocation->diags))
        return STATUS_TROUBLE;
    if (result.status)
        return STATUS_FAILED;
    if (splitter->link.line.policy.is_shared)
        split_remove_old_parts(invocation->arena, &splitter->link, NULL);
    EACH_REF (part, splitter->plan.parts)
        part->file = splitter->link.output;
    print(splitter);
    return STATUS_OK;
}

// With no flag that asks for parts, only a library that is known to be too large is split. So any
// link of a build can go through this command.
static bool is_needless(Splitter *splitter)
{
    Invocation quiet = *splitter->invocation;
    quiet.diags = &(Diags){.arena = quiet.arena};
    Splitter trial = *splitter;
    trial.invocation = &quiet;
    if (!merged_link_resolve(quiet.arena, &trial.link, trial.threads, quiet.diags) ||
        !make_plan(&trial))
        return true;
    trial.invocation = splitter->invocation;
    *splitter = trial;
    return trial.plan.outcome == PLAN_FITS && trial.plan.parts.count == 1;
}

// A flag can allow a part more than the platform does. Other linkers then fail, but mold does not.
static bool check_unwinding(const Splitter *splitter)
{
    const Node *node = splitter->link.node;
    Diags *diags = splitter->invocation->diags;
    EACH_REF (part, splitter->plan.parts) {
        uint64_t size = 0;
        EACH (member, part->members)
            // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a request always has members
            size += splitter->request.members.items[member].object->sizes[SECTION_GPU];
        if (node->linker != LINKER_MOLD ||
            size <= span_limit(&splitter->link.graph->model->platform, node->linker))
            continue;
        diag_error(diags, IN_FILE(splitter->link.output),
                   "library-too-large: with %s of GPU code in one file, mold would make a library "
                   "that aborts at the first exception",
                   size_format(diags->arena, size));
        diag_help(diags,
                  "lower --max-size; or link with GNU ld or lld, which can put it out of the way");
        return false;
    }
    return true;
}

static Status refuse(const Splitter *splitter)
{
    print(splitter);
    plan_diagnose(&splitter->request, &(Alternatives){.plan = splitter->plan},
                  splitter->invocation->diags);
    return STATUS_FAILED;
}

// Carries out the plan. `read_ahead` may be NULL if that has one part.
static Status follow_plan(Splitter *splitter, ReadAhead *read_ahead)
{
    Diags *diags = splitter->invocation->diags;
    Plan *plan = &splitter->plan;
    if (plan->outcome != PLAN_FITS)
        return refuse(splitter);
    if (!check_unwinding(splitter))
        return STATUS_FAILED;
    if (is_whole(plan))
        return run_unchanged(splitter);
    if (!merged_link_would_succeed(&splitter->link, diags))
        return STATUS_FAILED;
    plan_warn_of_deferred(&splitter->request, plan, diags);
    Splitting splitting = {&splitter->link, splitter->settings, splitter->state, splitter->threads,
                           read_ahead};
    Status status =
        split_link(splitter->invocation->arena, &splitting, &splitter->request, plan, diags);
    if (status == STATUS_OK)
        print(splitter);
    return status;
}

static Status split(Splitter *splitter)
{
    Arena *arena = splitter->invocation->arena;
    Diags *diags = splitter->invocation->diags;
    MergedLink *link = &splitter->link;
    bool is_planned = link->graph;
    if (!is_planned && !merged_link_resolve(arena, link, splitter->threads, diags))
        return STATUS_TROUBLE;
    // What cannot be carried matters only if there are to be parts; but it may stop the plan too.
    bool has_parts = splitter->given.parts > 1 || flag_given(splitter->invocation, &flag_plan) ||
                     vec_any(link->units, unit, unit->object->has_lto_code && unit->object->unread);
    if (!has_parts) {
        if (!is_planned && !make_plan(splitter))
            return STATUS_TROUBLE;
        is_planned = true;
        if (splitter->plan.outcome != PLAN_FITS || is_whole(&splitter->plan))
            return follow_plan(splitter, NULL);
    }
    if (!split_accepts(link, diags))
        return STATUS_TROUBLE;
    bool is_corrected = false;
    Status status = split_rehearse(arena, link, &is_corrected, diags);
    if (status != STATUS_OK)
        return status;
    ReadAhead *read_ahead = split_read_ahead(arena, link, splitter->threads);
    if ((!is_planned || is_corrected) && !make_plan(splitter))
        return STATUS_TROUBLE;
    return follow_plan(splitter, read_ahead);
}

// Whatever goes wrong here goes wrong again on the long way, which reports it.
static bool take_shortcut(Splitter *splitter)
{
    const Invocation *invocation = splitter->invocation;
    Arena *arena = invocation->arena;
    MergedLink *link = &splitter->link;
    if (!merged_link_find_inputs(arena, link, &(Diags){.arena = arena}))
        return false;
    splitter->state =
        link_state_take(arena, link, splitter->settings, flag_value(invocation, &flag_plan));
    Splitting splitting = {link, splitter->settings, splitter->state, splitter->threads, NULL};
    return !flag_given(invocation, &flag_format) && split_take_shortcut(arena, &splitting);
}

// A build may put this command before a device link, or before a launcher that is this command too.
static bool is_for_another(Strings command)
{
    for (size_t i = 1; i < command.count; i++)
        if (text_equal(command.items[i], "-dlink") ||
            (text_equal(command.items[i], "split") &&
             text_starts(path_base(command.items[i - 1]), "cleave")))
            return true;
    return false;
}

static Status run(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    Splitter splitter = {invocation, .settings = describe_settings(invocation)};
    if (!invocation->operands.count)
        return command_misused(invocation, "give the link command, after `--`");
    if (!plan_flags_read(invocation, &splitter.given))
        return STATUS_TROUBLE;
    if (splitter.given.parts && flag_given(invocation, &flag_plan))
        return command_misused(invocation, "--plan sets the parts, so it cannot go with --parts");
    if (flag_given(invocation, &flag_by_folder) && flag_given(invocation, &flag_plan))
        return command_misused(invocation,
                               "--plan sets the parts, so it cannot go with --by-folder");
    const char *folder = file_real_path(arena, ".");
    if (!folder) {
        diag_errno(invocation->diags, ".", "find the current folder");
        return STATUS_TROUBLE;
    }
    splitter.link.command = invocation->operands;
    if (is_for_another(invocation->operands))
        return run_unchanged(&splitter);
    splitter.link = merged_link_parse(arena, invocation->operands, folder);
    splitter.threads = (unsigned)splitter.given.jobs;
    const LinkLine *line = &splitter.link.line;
    bool may_be_shared = line->policy.is_shared || line->unread.count;
    if (!may_be_shared)
        return run_unchanged(&splitter);
    bool asks_for_parts =
        *splitter.settings && (splitter.given.parts != 1 || flag_given(invocation, &flag_lazy));
    Arena objects = {0};
    Status status = asks_for_parts
                        ? sources_compile(arena, &objects, &splitter.link, invocation->diags)
                        : STATUS_OK;
    if (status == STATUS_OK && !take_shortcut(&splitter))
        status =
            !asks_for_parts && is_needless(&splitter) ? run_unchanged(&splitter) : split(&splitter);
    arena_free(&objects);
    return status;
}

const Command command_split = {
    .name = "split",
    .operands = "-- LINK_COMMAND...",
    .summary = "Do a link, as one library in several files",
    .description =
        "Runs in place of the command that links a shared library. No source changes and\n"
        "nothing is recompiled. The umbrella goes to the command's -o, and the parts go\n"
        "beside it, named after it. Programs link and load it as they did before.\n"
        "\n"
        "Without --parts or --plan it uses as few parts as fit. If that is one, or the\n"
        "command makes no shared library, the command runs unchanged, except that GPU\n"
        "code is put out of the way if it would overflow the library. After an edit, only\n"
        "the parts that changed are linked again.",
    .flags = FLAGS(PLAN_FLAGS, &flag_plan, &flag_cmake, &flag_numbered, &flag_format, &flag_jobs),
    .rank = 85,
    .run = run,
};
