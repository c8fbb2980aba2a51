#include "base/output.h"
#include "cli/workspace.h"
#include "emit/exports/export_list.h"

static Status run(Invocation *invocation)
{
    const char *name = invocation->operands.items[0], *path = invocation->operands.items[1];
    Workspace workspace;
    if (!workspace_open_for_step(invocation, &workspace))
        return STATUS_TROUBLE;
    Image *image = model_find_image(workspace.model, name);
    if (!image)
        return command_misused(invocation, "there is no image named '%s'", name);

    Buffer list = {.arena = invocation->arena};
    bool written = export_list_print(&list, workspace.model, image, invocation->diags) &&
                   output_replace(path, list.data, list.size, invocation->diags);
    return written ? STATUS_OK : STATUS_TROUBLE;
}

const Command command_step_exports = {
    .name = "step-exports",
    .operands = "IMAGE OUTPUT",
    .description = "Writes the list that tells the linker what IMAGE exports.",
    .run = run,
};
