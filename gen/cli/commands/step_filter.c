// cleave step-filter --part FILE... -- OUT LINK_COMMAND...: links the umbrella of marked ELF parts.
// The command lacks its inputs, which are made here from what the parts export.
#include "base/map.h"
#include "base/path.h"
#include "cli/command.h"
#include "emit/interface.h"
#include "manifest/layout.h"
#include "split/elf/umbrella.h"
#include "split/steps.h"

static const Flag flag_part = {"--part", "FILE", NULL, "A library that it stands for"};
static const Flag flag_open_part = {"--open-part", "FILE", NULL,
                                    "The same, if its dependents may supply its imports"};
static const Flag flag_lazy_part = {"--lazy-part", "FILE", NULL,
                                    "The same, if the command links its trampolines"};

static bool belongs_in_umbrella(const Placeholder *symbol, bool may_be_unresolved)
{
    return symbol->storage || interface_has_import(symbol->name, strchr(symbol->name, '@'),
                                                   placeholder_is_weak(symbol), may_be_unresolved);
}

static bool read_parts(const Invocation *invocation, Umbrella *umbrella)
{
    Arena *arena = invocation->arena;
    VEC(ElfInterface) parts = {0};
    EACH (argument, invocation->arguments) {
        ElfInterface part;
        if (!placeholders_read(arena, argument.value, &part, invocation->diags))
            return false;
        if (argument.flag == &flag_lazy_part) {
            EACH_REF (symbol, part.symbols)
                if (placeholder_is_function(symbol))
                    map_add(arena, &umbrella->trampolines, placeholder_plain_name(arena, symbol));
            part.symbols.count = 0;
        } else {
            vec_push(arena, &umbrella->parts, argument.value);
            vec_push(arena, &umbrella->sonames, path_base(argument.value));
        }
        vec_filter(&part.symbols, symbol,
                   belongs_in_umbrella(&symbol, argument.flag == &flag_open_part));
        vec_push(arena, &parts, part);
    }
    if (!parts.count)
        return diag_error(invocation->diags, NOWHERE, "an umbrella needs a part");
    umbrella->interface = umbrella_interface(arena, parts.items, parts.count, NULL);
    vec_filter(&umbrella->interface.symbols, symbol, !map_get(&umbrella->trampolines, symbol.name));
    return true;
}

static Status run(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    Strings operands = invocation->operands;
    const char *out = operands.items[0];
    Umbrella umbrella = {.stem = layout_private(arena, path_base(out), "placeholders")};
    UmbrellaWords own;
    if (!read_parts(invocation, &umbrella) ||
        !umbrella_prepare(arena, &umbrella, &own, invocation->diags))
        return STATUS_TROUBLE;
    Step step = {0};
    Strings pieces[] = {
        {operands.items + 1, operands.count - 1, 0}, own.objects, own.first, own.last};
    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        vec_append(arena, &step.command, pieces[i]);
    Status status = steps_run(arena, (Steps){&step, 1, 0}, 1, invocation->diags);
    steps_print(arena, (Steps){&step, 1, 0});
    return status != STATUS_OK || umbrella_finish(&umbrella, out, invocation->diags)
               ? status
               : STATUS_TROUBLE;
}

const Command command_step_filter = {.name = "step-filter",
                                     .operands = "OUT LINK_COMMAND...",
                                     .flags = FLAGS(&flag_part, &flag_open_part, &flag_lazy_part),
                                     .run = run};
