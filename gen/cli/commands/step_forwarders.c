// cleave step-forwarders OUT NAME DLL...: writes the .def file of a DLL that stands for others.
#include "base/output.h"
#include "cli/command.h"
#include "emit/interface.h"

static const Flag flag_anchor = {"--anchor", "NAME", NULL, "An anchor to forward too"};

static Status run(Invocation *invocation)
{
    Strings operands = invocation->operands;
    Objects libraries = {0};
    for (size_t i = 2; i < operands.count; i++)
        if (!object_read(invocation->arena, operands.items[i], &libraries, invocation->diags))
            return STATUS_TROUBLE;
    Buffer text = {.arena = invocation->arena};
    size_t exports = interface_write_forwarders(&text, operands.items[1], libraries,
                                                flag_values(invocation, &flag_anchor));
    if (exports > DLL_EXPORT_LIMIT) {
        diag_warning(invocation->diags, IN_FILE(operands.items[1]),
                     "this umbrella lacks %zu names: its parts export %zu, and one DLL can hold %d",
                     exports - DLL_EXPORT_LIMIT, exports, DLL_EXPORT_LIMIT);
        diag_help(invocation->diags,
                  "programs import those from the parts, so leave them where they are");
    }
    return output_replace(operands.items[0], text.data, text.size, invocation->diags)
               ? STATUS_OK
               : STATUS_TROUBLE;
}

const Command command_step_forwarders = {.name = "step-forwarders",
                                         .operands = "OUT NAME DLL...",
                                         .flags = FLAGS(&flag_anchor),
                                         .run = run};
