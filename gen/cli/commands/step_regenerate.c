// cleave step-regenerate: what build.ninja runs when something that it came from has changed.

#include "base/output.h"
#include "base/path.h"
#include "cli/generation.h"
#include "manifest/layout.h"

static Status run(Invocation *invocation)
{
    BuildFolder folder;
    if (!build_folder_open(invocation, ".", &folder) ||
        !generation_run(invocation->arena, &folder, invocation->diags))
        return STATUS_TROUBLE;
    // Ninja would ask again, for ever, if the stamp came out the same and kept its date.
    const char *stamp = path_join(invocation->arena, folder.build_dir, LAYOUT_STAMP);
    return output_touch(stamp, invocation->diags) ? STATUS_OK : STATUS_TROUBLE;
}

const Command command_step_regenerate = {.name = "step-regenerate", .run = run};
