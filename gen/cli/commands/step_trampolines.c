// cleave step-trampolines PART OUT LINK_COMMAND...: links what stands in for a lazy marked part.
// The command lacks its inputs, which are made here from what the part exports.
#include "base/output.h"
#include "base/path.h"
#include "cli/command.h"
#include "manifest/layout.h"
#include "split/elf/trampolines.h"
#include "split/elf/version_map.h"
#include "split/steps.h"

typedef struct {
    Trampolines trampolines;
    ElfInterface functions, mentions;
} StandIn;

// An import that has a version has its definition already.
static StandIn stand_in_for(Arena *arena, const char *path, const ElfInterface *part)
{
    StandIn made = {{part->machine, path_base(path), .entry = LAYOUT_LAZY_ENTRY},
                    {part->machine, .versions = part->versions},
                    .mentions = {.machine = part->machine}};
    Strings linkers = LINKER_MADE_NAMES;
    EACH_REF (symbol, part->symbols) {
        if (strings_contain(linkers, symbol->name))
            continue;
        if (placeholder_is_function(symbol)) {
            vec_push(arena, &made.trampolines.list, (Trampoline){*symbol, symbol->name});
            vec_push(arena, &made.functions.symbols, *symbol);
        } else if (symbol->is_sought && !strchr(symbol->name, '@')) {
            vec_push(arena, &made.mentions.symbols, trampolines_mention(arena, symbol));
        }
    }
    return made;
}

typedef struct {
    const char *ending, *flag;
    Buffer contents;
} LinkFile;

static Status run(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    Strings operands = invocation->operands;
    ElfInterface part;
    if (!placeholders_read(arena, operands.items[0], &part, invocation->diags))
        return STATUS_TROUBLE;
    StandIn made = stand_in_for(arena, operands.items[0], &part);
    if (!trampolines_check(&made.trampolines, invocation->diags))
        return STATUS_FAILED;
    Buffer empty = {.arena = arena};
    LinkFile files[] = {{"code.c", NULL, empty},
                        {"loader.c", NULL, empty},
                        {"mentions.o", NULL, empty},
                        {"map", "--version-script=", empty}};
    buffer_add(&files[0].contents, trampolines_code(arena, &made.trampolines));
    buffer_add(&files[1].contents, trampolines_loader(arena, &made.trampolines));
    placeholders_write(&files[2].contents, &made.mentions);
    version_map_write(&files[3].contents, &made.functions, LINKER_MADE_NAMES);

    Step step = {0};
    Strings command = vec_from(operands, 2), flags = trampolines_compile_flags(arena, part.machine);
    vec_append(arena, &step.command, command);
    vec_append(arena, &step.command, flags);
    for (const LinkFile *file = files; file < files + COUNT_OF(files); file++) {
        const char *path = layout_private(arena, path_base(operands.items[1]), file->ending);
        if (!output_replace(path, file->contents.data, file->contents.size, invocation->diags))
            return STATUS_TROUBLE;
        if (file->flag)
            vec_push(arena, &step.command, "-Xlinker");
        vec_push(arena, &step.command, file->flag ? text_concat(arena, file->flag, path) : path);
    }
    vec_push(arena, &step.command, "-ldl");
    return steps_run(arena, (Steps){&step, 1, 0}, 1, invocation->diags);
}

const Command command_step_trampolines = {
    .name = "step-trampolines", .operands = "PART OUT LINK_COMMAND...", .run = run};
