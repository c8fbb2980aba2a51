// cleave step-unpack ARCHIVE FOLDER: writes out the members of an archive listed in `objects`.
#include "base/output.h"
#include "base/path.h"
#include "cli/command.h"
#include "manifest/layout.h"
#include "obj/archive.h"

static Status run(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    ArchiveMembers members = {0};
    if (!archive_read(arena, invocation->operands.items[0], &members, invocation->diags))
        return STATUS_TROUBLE;
    Batch batch = {.arena = arena, .diags = invocation->diags};
    for (size_t i = 0; i < members.count; i++) {
        const ArchiveMember *member = &members.items[i];
        const char *path =
            path_join(arena, invocation->operands.items[1], layout_member(arena, i, member->name));
        batch_add(&batch, path, member->bytes.data, member->bytes.size);
    }
    return batch_commit(&batch) ? STATUS_OK : STATUS_TROUBLE;
}

const Command command_step_unpack = {
    .name = "step-unpack", .operands = "ARCHIVE FOLDER", .run = run};
