#include "report/report.h"
#include "base/output.h"
#include "base/path.h"
#include "cli/guard.h"
#include "cli/workspace.h"
#include "split/linked.h"

static const Flag flag_format = {"--format", "FORMAT", "text|json|dot|html",
                                 "The format (default: by the ending of FILE, else text)"};
static const Flag flag_output = {"-o", "FILE", NULL, "Write to FILE, not to standard output"};
static const Flag flag_kernels = {
    "--kernels", NULL, NULL, "Unpack GPU code, for its largest kernels and its best compression"};

static const char *choose_format(const Invocation *invocation, const char *path)
{
    const char *format = flag_value(invocation, &flag_format);
    if (format)
        return format;
    const char *ending = path ? path_extension(path) : "";
    return strings_contain(STRINGS(".json", ".dot", ".html"), ending) ? ending + 1 : "text";
}

static void print(Buffer *out, const Report *report, const char *format, Palette palette)
{
    if (text_equal(format, "json"))
        report_print_json(out, report, false);
    else if (text_equal(format, "dot"))
        report_print_dot(out, report);
    else if (text_equal(format, "html"))
        report_print_html(out, report);
    else
        report_print_text(out, report, palette);
}

// Leaves `*report` alone if there is none to give.
static Status report_on_project(Invocation *invocation, GpuProfiler *profiler, const char *output,
                                Report *report)
{
    Workspace workspace;
    if (!workspace_open(invocation, &workspace) ||
        (output && !guard_output(invocation->arena, workspace.model, output, invocation->diags)))
        return STATUS_TROUBLE;
    CheckResult *result = NEW(invocation->arena, CheckResult);
    Status compiled =
        workspace_check(&workspace, (CheckRequest){.inputs = INPUT_DECLARATIONS}, result);
    if (!result->graph)
        return compiled;
    if (compiled != STATUS_OK)
        findings_skip(&result->findings, "this report",
                      "not all sources compile, so parts may be stale");
    linked_divide_images(invocation->arena, workspace.model, result->graph);
    *report = report_make(profiler, result->graph, &result->findings);
    return compiled;
}

static Status report_on_operands(Invocation *invocation, GpuProfiler *profiler, const char *output,
                                 Report *report)
{
    Arena *arena = invocation->arena;
    const char *front_end = front_end_chosen(invocation)->flag.name;
    if (front_end)
        return command_misused(invocation, "%s reports on a whole build, and takes no files",
                               front_end);
    if (output && !guard_output(arena, NULL, output, invocation->diags))
        return STATUS_TROUBLE;
    Findings *findings = NEW(arena, Findings);
    findings->arena = arena;
    return report_on_files(profiler, invocation->operands, findings, report) ? STATUS_OK
                                                                             : STATUS_TROUBLE;
}

static Status run(Invocation *invocation)
{
    Diags *diags = invocation->diags;
    const char *path = flag_value(invocation, &flag_output);
    if (text_equal(path, ""))
        return command_misused(invocation, "-o needs a file name");
    if (text_equal(path, "-"))
        path = NULL;

    GpuProfiler profiler = {invocation->arena, diags,
                            .unpacks = flag_given(invocation, &flag_kernels)};
    Report report = {0};
    Status status = (invocation->operands.count ? report_on_operands : report_on_project)(
        invocation, &profiler, path, &report);
    if (!report.findings)
        return status;
    Buffer document = {.arena = invocation->arena};
    print(&document, &report, choose_format(invocation, path),
          path ? (Palette){"", "", "", "", ""} : terminal_palette(stdout));
    if (!path)
        command_print(&document);
    else if (!output_save(path, document.data, document.size, diags))
        return STATUS_TROUBLE;
    return profiler.failed ? STATUS_TROUBLE : status;
}

const Command command_report = {
    .name = "report",
    .operands = "[FILE...]",
    .summary = "Show sizes, headroom, GPU code and the symbols that cross between images",
    .description =
        "Compiles if needed, then shows each image's size, exports, largest sources and\n"
        "headroom against its limits, the symbols that cross each dependency, and the\n"
        "findings of `cleave check`. The HTML report is one self-contained page.\n\n"
        "GPU code is broken down by architecture, kind, compression and source, with\n"
        "what each change of flags would save. Given linked files or archives, it reports\n"
        "on those, and needs no manifest.\n\n"
        "Findings do not change the exit status. It is 1 if a source did not compile.",
    .flags = FLAGS(&flag_format, &flag_output, &flag_kernels),
    .uses_build_folder = true,
    .takes_any_front_end = true,
    .rank = 100,
    .run = run,
};
