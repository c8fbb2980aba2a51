// cleave step-if-registering OUT WORD: writes a response file that has WORD only if a library
// registers itself.
#include "base/output.h"
#include "base/shell.h"
#include "cli/command.h"
#include "emit/interface.h"

static Status run(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    Diags *diags = invocation->diags;
    const char *out = invocation->operands.items[0], *word = invocation->operands.items[1];
    const char *text =
        interface_registers(arena, out, diags) ? shell_join(arena, STRINGS(word)) : "";
    return !diags->errors && output_replace(out, text, strlen(text), diags) ? STATUS_OK
                                                                            : STATUS_TROUBLE;
}

const Command command_step_if_registering = {
    .name = "step-if-registering", .operands = "OUT WORD", .run = run};
