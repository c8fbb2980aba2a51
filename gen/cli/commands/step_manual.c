#include "cli/manual.h"

static Status run(Invocation *invocation)
{
    const char *form = invocation->operands.items[0];
    Buffer out = {.arena = invocation->arena};
    if (text_equal(form, "man"))
        manual_write_man(&out);
    else if (text_equal(form, "markdown"))
        manual_write_markdown(&out);
    else if (text_equal(form, "bash"))
        manual_write_completion(&out);
    else
        return command_misused(invocation, "name one of man, markdown and bash");
    command_print(&out);
    return STATUS_OK;
}

// Run by the Makefile.
const Command command_step_manual = {
    .name = "step-manual",
    .operands = "man|markdown|bash",
    .run = run,
};
