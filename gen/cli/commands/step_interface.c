// cleave step-interface LIBRARY OUT: rewrites OUT only if the library's dependents must link again.
#include "base/output.h"
#include "cli/command.h"
#include "emit/interface.h"
#include "manifest/layout.h"

static const Flag flag_imports = {"--imports", NULL, NULL, "Its dependents may supply its imports"};
static const Flag flag_load = {"--load", "WORDS", NULL,
                               "What to put in OUT.load if dependents must load it unasked"};
static const Flag flag_registers = {"--registers", NULL, NULL,
                                    "They must, whatever its objects hold"};

static Status run(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    Diags *diags = invocation->diags;
    const char *path = invocation->operands.items[0], *out = invocation->operands.items[1];
    Objects libraries = {0};
    if (!object_read_with(arena, path, (ReadOptions){.symbols_only = true}, &libraries, diags))
        return STATUS_TROUBLE;
    Buffer text = {.arena = arena};
    EACH_REF (library, libraries)
        interface_write(&text, library, flag_given(invocation, &flag_imports));

    const char *load = flag_value(invocation, &flag_load);
    if (load) {
        load = flag_given(invocation, &flag_registers) || interface_registers(arena, out, diags)
                   ? load
                   : "";
        buffer_add(&text, load);
        output_replace(text_concat(arena, out, LAYOUT_LOAD_ENDING), load, strlen(load), diags);
    }
    return !diags->errors && output_replace(out, text.data, text.size, diags) ? STATUS_OK
                                                                              : STATUS_TROUBLE;
}

const Command command_step_interface = {.name = "step-interface",
                                        .operands = "LIBRARY OUT",
                                        .flags = FLAGS(&flag_imports, &flag_load, &flag_registers),
                                        .run = run};
