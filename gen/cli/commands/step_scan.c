#include "base/file.h"
#include "base/shell.h"
#include "base/system.h"
#include "cli/command.h"
#include "graph/summary.h"

static Status run(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    Diags *diags = invocation->diags;
    const char *list = invocation->operands.items[0], *text = file_read(arena, list, NULL, diags);
    Strings paths = {0};
    if (!text)
        return STATUS_TROUBLE;
    if (!shell_split(arena, text, &paths)) {
        diag_error(diags, IN_FILE(list), "a quote is left open");
        return STATUS_TROUBLE;
    }
    bool done = summary_update(invocation->operands.items[1], paths, SYSTEM_OWN_BINARY, diags);
    return done ? STATUS_OK : STATUS_TROUBLE;
}

const Command command_step_scan = {
    .name = "step-scan",
    .operands = "LIST SUMMARY",
    .description = "Condenses the symbols of the objects that LIST names into SUMMARY.",
    .run = run,
};
