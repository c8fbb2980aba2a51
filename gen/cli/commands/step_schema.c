// cleave step-schema markdown|annotations: prints the manifest language's reference.
#include "check/code.h"
#include "cli/command.h"
#include "manifest/lua/script.h"

static Status run(Invocation *invocation)
{
    Strings operands = invocation->operands;
    if (!strings_contain(STRINGS("markdown", "annotations"), operands.items[0]))
        return command_misused(invocation, "expected markdown or annotations");
    Arena *arena = invocation->arena;
    const char *text =
        script_reference(arena, operands.items[0], code_names(arena), invocation->diags);
    if (!text)
        return STATUS_TROUBLE;
    fputs(text, stdout);
    return STATUS_OK;
}

const Command command_step_schema = {.name = "step-schema", .operands = "FORM", .run = run};
