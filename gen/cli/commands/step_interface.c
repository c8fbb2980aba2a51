// cleave step-interface LIBRARY OUT: rewrites OUT only if the library's dependents must link again.
#include "base/output.h"
#include "cli/command.h"
#include "emit/interface.h"

static Status run(Invocation *invocation)
{
    Strings operands = invocation->operands;
    Objects libraries = {0};
    if (!object_read_with(invocation->arena, operands.items[0], (ReadOptions){.symbols_only = true},
                          &libraries, invocation->diags))
        return STATUS_TROUBLE;
    Buffer text = {.arena = invocation->arena};
    EACH_REF (library, libraries)
        interface_write(&text, library);
    return output_replace(operands.items[1], text.data, text.size, invocation->diags)
               ? STATUS_OK
               : STATUS_TROUBLE;
}

const Command command_step_interface = {
    .name = "step-interface", .operands = "LIBRARY OUT", .run = run};
