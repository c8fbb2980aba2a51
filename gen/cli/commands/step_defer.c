// cleave step-defer PART SUMMARY: leaves a marked part's start and finish to its umbrella.
#include "cli/command.h"
#include "graph/summary.h"
#include "obj/elf/deferral.h"

static Status run(Invocation *invocation)
{
    Objects objects = {0};
    if (!summary_read(invocation->arena, invocation->operands.items[1], &objects,
                      invocation->diags))
        return STATUS_TROUBLE;
    // LTO gathers the initialisers of many sources in one place, so the gaps would mislead.
    if (vec_any(objects, object, object.has_lto_code))
        return STATUS_OK;
    return deferral_apply(invocation->operands.items[0], invocation->diags) ? STATUS_OK
                                                                            : STATUS_TROUBLE;
}

const Command command_step_defer = {.name = "step-defer", .operands = "PART SUMMARY", .run = run};
