// cleave step-manual FORM: what the Makefile runs for docs/, the manual page and completion.
#include "cli/manual.h"

static Status run(Invocation *invocation)
{
    const char *form = invocation->operands.items[0];
    if (!strings_contain(STRINGS("man", "markdown", "bash", "fields", "annotations"), form))
        return command_misused(invocation, "name man, markdown, bash, fields or annotations");
    return manual_print(invocation, form);
}

const Command command_step_manual = {.name = "step-manual", .operands = "FORM", .run = run};
