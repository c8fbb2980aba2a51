#include "base/folder.h"
#include "base/system.h"
#include "base/version.h"
#include "cli/arguments.h"
#include "cli/build_folder.h"
#include "cli/manual.h"

static Status run(Invocation *invocation, Strings words)
{
    switch (arguments_parse(invocation, words)) {
    case REQUEST_INVALID:
        return STATUS_TROUBLE;
    case REQUEST_VERSION:
        puts("cleave " CLEAVE_VERSION);
        return STATUS_OK;
    case REQUEST_HELP:
        return manual_print(invocation, "help");
    case REQUEST_RUN:
        break;
    }
    Strings folders = flag_values(invocation, &flag_directory);
    EACH (folder, folders)
        if (!folder_enter(folder, invocation->diags))
            return STATUS_TROUBLE;
    return invocation->command->run(invocation);
}

int main(int argc, char **argv)
{
    Arena arena = {0};
    Diags diags = {.arena = &arena};
    Invocation invocation = {.arena = &arena, .diags = &diags};
    Status status = run(&invocation, (Strings){(const char **)argv + 1, (size_t)argc - 1, 0});
    if (!system_flush_output(&diags))
        status = STATUS_TROUBLE;
    if (status == STATUS_TROUBLE && invocation.command && !invocation.command->summary)
        build_folder_mark_trouble();
    diags_flush(&diags, stderr);
    arena_free(&arena);
    return (int)status;
}
