#include "report/report.h"
#include "base/output.h"
#include "base/path.h"
#include "cli/guard.h"
#include "cli/workspace.h"

static const Flag flag_format = {"--format", "FORMAT", "text|json|dot|html",
                                 "The format (default: by the ending of FILE, else text)"};
static const Flag flag_output = {"-o", "FILE", NULL, "Write to FILE, not to standard output"};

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

static Status run(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    Diags *diags = invocation->diags;
    const char *path = flag_value(invocation, &flag_output);
    if (text_equal(path, ""))
        return command_misused(invocation, "-o needs a file name");
    if (text_equal(path, "-"))
        path = NULL;

    Workspace workspace;
    if (!workspace_open(invocation, &workspace) ||
        (path && !guard_output(arena, workspace.model, path, diags)))
        return STATUS_TROUBLE;
    CheckResult result;
    Status compiled =
        workspace_check(&workspace, (CheckRequest){.inputs = INPUT_DECLARATIONS}, &result);
    if (!result.graph)
        return compiled;
    if (compiled != STATUS_OK)
        findings_skip(&result.findings, "this report",
                      "not all sources compile, so parts may be stale");

    Report report = report_make(arena, result.graph, &result.findings);
    Buffer document = {.arena = arena};
    print(&document, &report, choose_format(invocation, path),
          path ? (Palette){"", "", "", "", ""} : terminal_palette(stdout));
    if (!path)
        command_print(&document);
    else if (!output_save(path, document.data, document.size, diags))
        return STATUS_TROUBLE;
    return compiled;
}

const Command command_report = {
    .name = "report",
    .summary = "Show sizes, headroom and the symbols that cross between images",
    .description =
        "Compiles if needed, then shows each image's size, exports, largest sources and\n"
        "headroom against its limits, the symbols that cross each dependency, and the\n"
        "findings of `cleave check`. The HTML report is one self-contained page.\n\n"
        "Findings do not change the exit status. It is 1 if a source did not compile.",
    .flags = FLAGS(&flag_format, &flag_output),
    .uses_build_folder = true,
    .takes_any_front_end = true,
    .rank = 100,
    .run = run,
};
