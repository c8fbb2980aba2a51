#include "cli/generation.h"
#include "cli/verdict.h"
#include "cli/workspace.h"

static Status run(Invocation *invocation)
{
    Workspace workspace;
    const Spec *spec = workspace_generate(invocation, &workspace);
    if (!spec)
        return STATUS_TROUBLE;
    Buffer summary = {.arena = invocation->arena};
    generation_summarize(&summary, spec);
    command_print(&summary);
    return flag_given(invocation, &flag_strict) && invocation->diags->warnings ? STATUS_FAILED
                                                                               : STATUS_OK;
}

const Command command_gen = {
    .name = "gen",
    .summary = "Run cleave.lua and write the build files",
    .description =
        "Runs cleave.lua, and writes Ninja files, export headers and\n"
        "compile_commands.json into the build folder. Prints each option's value and each\n"
        "image's number of sources.\n\n"
        "The build folder remembers its flags, and CC, CXX, CUDACXX, CFLAGS, CXXFLAGS,\n"
        "CPPFLAGS and LDFLAGS. Other commands generate when needed.",
    .flags = FLAGS(&flag_strict),
    .uses_build_folder = true,
    .rank = 20,
    .run = run,
};
