#include <sys/stat.h>

#include "base/output.h"
#include "base/path.h"
#include "check/check.h"
#include "cli/workspace.h"
#include "report/report.h"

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

// A file is replaced whole. A device or a pipe must be written to instead.
static bool save(const char *path, const Buffer *document, Diags *diags)
{
    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode))
        return output_replace_precious(path, document->data, document->size, diags);
    FILE *stream = fopen(path, "w");
    if (!stream)
        return diag_errno(diags, path, "write");
    bool whole = fwrite(document->data, 1, document->size, stream) == document->size;
    return (fclose(stream) == 0 && whole) || diag_errno(diags, path, "write");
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
    if (!workspace_open(invocation, &workspace))
        return STATUS_TROUBLE;
    const Model *model = workspace.model;
    Status compiled = workspace_compile(&workspace, model->images);
    if (compiled == STATUS_TROUBLE)
        return compiled;
    const Graph *graph = graph_load(arena, model, model->images, GRAPH_FOR_CHECKS, diags);
    Findings findings = {.arena = arena};
    CheckOptions options = {INPUT_BUILD | INPUT_DECLARATIONS, workspace.jobs};
    if (!graph || !check_run(graph, options, &findings, diags))
        return STATUS_TROUBLE;
    if (compiled != STATUS_OK)
        findings_skip(&findings, "this report", "not all sources compile, so parts may be stale");

    Report report = report_make(arena, graph, &findings);
    Buffer document = {.arena = arena};
    print(&document, &report, choose_format(invocation, path),
          path ? (Palette){"", "", "", "", ""} : terminal_palette(stdout));
    if (!path)
        command_print(&document);
    else if (!save(path, &document, diags))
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
    .flags = FLAGS(&flag_format, &flag_output, CMAKE_FLAGS),
    .uses_build_folder = true,
    .rank = 100,
    .run = run,
};
