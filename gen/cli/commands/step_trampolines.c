// cleave step-trampolines PART CODE LOADER MENTIONS: writes what stands in for a lazy marked part,
// from what it exports. The first two outputs are C, and the last is an object.
#include "base/output.h"
#include "base/path.h"
#include "cli/command.h"
#include "split/elf/trampolines.h"
#include "split/elf/version_map.h"

// The name carries its default version, as f@@V, so that no version script is needed to give it.
static Trampoline stand_in_for(Arena *arena, const Placeholder *function)
{
    Trampoline trampoline = {*function, function->name};
    if (function->version)
        trampoline.function.name = text_format(arena, "%s@@%s", function->name, function->version);
    return trampoline;
}

static bool save(const Invocation *invocation, size_t operand, const char *text)
{
    return output_replace(invocation->operands.items[operand], text, strlen(text),
                          invocation->diags);
}

static Status run(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    Strings paths = invocation->operands, linkers = LINKER_MADE_NAMES;
    ElfInterface part;
    if (!placeholders_read(arena, paths.items[0], &part, invocation->diags))
        return STATUS_TROUBLE;
    Trampolines trampolines = {part.machine, .file = path_base(paths.items[0])};
    ElfInterface mentions = {.machine = part.machine};
    EACH_REF (symbol, part.symbols) {
        if (strings_contain(linkers, symbol->name))
            continue;
        if (placeholder_is_function(symbol))
            vec_push(arena, &trampolines.list, stand_in_for(arena, symbol));
        else if (symbol->is_sought && !strchr(symbol->name, '@')) // or it is bound already
            vec_push(arena, &mentions.symbols, trampolines_mention(arena, symbol));
    }
    if (!trampolines_check(&trampolines, invocation->diags))
        return STATUS_FAILED;
    Buffer object = {.arena = arena};
    placeholders_write_retained(&object, &mentions);
    return save(invocation, 1, trampolines_code(arena, &trampolines)) &&
                   save(invocation, 2, trampolines_loader(arena, &trampolines)) &&
                   output_replace(paths.items[3], object.data, object.size, invocation->diags)
               ? STATUS_OK
               : STATUS_TROUBLE;
}

const Command command_step_trampolines = {
    .name = "step-trampolines", .operands = "PART CODE LOADER MENTIONS", .run = run};
