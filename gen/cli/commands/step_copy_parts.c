// cleave step-copy-parts BUILT COPY: makes way for the parts beside a library that CMake has just
// installed. Prints the copy's permissions in CMake's words, and then each part to be installed.
#include "base/file.h"
#include "cli/command.h"
#include "split/copy.h"

static Status run(Invocation *invocation)
{
    static const char *const classes[] = {"OWNER", "GROUP", "WORLD"};
    static const char *const rights[] = {"READ", "WRITE", "EXECUTE"};
    enum { OWNER_READ = 0400 };
    const char *built = invocation->operands.items[0], *copy = invocation->operands.items[1];
    Strings parts = copy_prepare(invocation->arena, built, copy);
    Buffer out = {.arena = invocation->arena};
    unsigned mode = file_mode(copy), bit = OWNER_READ;
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        for (size_t j = 0; j < COUNT_OF(rights); j++, bit >>= 1)
            if (mode & bit)
                buffer_printf(&out, "%s_%s ", classes[i], rights[j]);
    EACH (part, parts)
        buffer_printf(&out, "\n%s", part);
    command_print(&out);
    return STATUS_OK;
}

const Command command_step_copy_parts = {
    .name = "step-copy-parts", .operands = "BUILT COPY", .run = run};
