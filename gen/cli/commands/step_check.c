#include "base/depfile.h"
#include "base/file.h"
#include "base/output.h"
#include "base/path.h"
#include "base/shell.h"
#include "cli/workspace.h"
#include "graph/span.h"
#include "manifest/layout.h"

static const Flag flag_errors_only = {"--errors-only", NULL, NULL,
                                      "Leave warnings to a later step"};

static bool select_images(const Invocation *invocation, const Model *model, Images *images)
{
    Map by_name = {0};
    if (invocation->operands.count > 1)
        EACH (image, model->images)
            map_put(invocation->arena, &by_name, image->name, image);
    for (size_t i = 1; i < invocation->operands.count; i++) {
        Image *image = map_get(&by_name, invocation->operands.items[i]);
        if (!image)
            return diag_error(invocation->diags, NOWHERE, "there is no image '%s'",
                              invocation->operands.items[i]);
        vec_push(invocation->arena, images, image);
    }
    return true;
}

// Sizes are not known when the build file is written, so it is here that a link learns to put GPU
// code out of the way, from a response file. Whatever changes the answer also relinks the image.
static bool place_gpu_code(Arena *arena, const Graph *graph, Strings *written, Diags *diags)
{
    EACH (node, graph->nodes) {
        if (!node->is_read || node->is_archive)
            continue;
        const char *path = layout_private(arena, node->name, LAYOUT_PLACING_ENDING);
        Strings words = {0};
        if (!span_moves_gpu_code(graph, node)) {
            file_remove(path);
            continue;
        }
        if (!span_prepare_link(arena, node, path, &words, diags))
            return false;
        const char *text = shell_join(arena, words);
        if (!output_replace(path, text, strlen(text), diags))
            return false;
        vec_push(arena, written, path);
    }
    return true;
}

// Besides the summaries, the verdict rests on version scripts and on the user's outside libraries.
static bool note_inputs(Arena *arena, const Graph *graph, const char *stamp, Strings written,
                        Diags *diags)
{
    Strings files = {0};
    EACH (node, graph->nodes)
        EACH (path, node->export_files)
            vec_push(arena, &files, path_shorten(graph->model->source_dir, path));
    EACH (node, graph->outside)
        if (!node->is_toolchain)
            vec_push(arena, &files, path_shorten(graph->model->source_dir, node->path));
    BuildPaths build_paths = layout_build_paths(arena, graph->model);
    EACH_REF (file, files)
        *file = layout_from_build(arena, build_paths, *file);
    vec_append(arena, &files, written); // so that the loss of one is made good
    Buffer rule = {.arena = arena};
    depfile_write(&rule, stamp, files);
    return output_replace(text_concat(arena, stamp, ".d"), rule.data, rule.size, diags);
}

static Status run(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    Diags *diags = invocation->diags;
    Workspace workspace;
    Images images = {0};
    if (!workspace_open_for_step(invocation, &workspace) ||
        !select_images(invocation, workspace.model, &images))
        return STATUS_TROUBLE;
    CheckResult result;
    if (workspace_check(&workspace, (CheckRequest){.images = images}, &result) != STATUS_OK)
        return STATUS_TROUBLE;
    const Graph *graph = result.graph;
    Findings findings = result.findings;
    if (flag_given(invocation, &flag_errors_only))
        findings.list.count = findings_count(&findings, LEVEL_ERROR); // errors sort first

    // What was skipped is worth saying only beside a fault: the linker is about to judge it.
    bool lacks_library = false;
    EACH (node, graph->nodes)
        lacks_library |= node->lacks_library && !node->was_tried;
    if (findings.list.count || lacks_library) {
        Buffer out = {.arena = arena};
        findings_print_text(&out, &findings, terminal_palette(stdout));
        command_print(&out);
    }
    if (findings_count(&findings, LEVEL_ERROR))
        return STATUS_FAILED;
    const char *stamp = invocation->operands.items[0];
    Strings written = {0};
    bool is_done = place_gpu_code(arena, graph, &written, diags) &&
                   note_inputs(arena, graph, stamp, written, diags) && output_touch(stamp, diags);
    return is_done ? STATUS_OK : STATUS_TROUBLE;
}

const Command command_step_check = {
    .name = "step-check",
    .operands = "STAMP [IMAGE...]",
    .description =
        "Checks the objects of the images and of all that they link, or of every image,\n"
        "and touches STAMP if there is no error.",
    .flags = FLAGS(&flag_errors_only),
    .run = run,
};
