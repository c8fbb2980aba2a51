#include "import/commands/record.h"
#include "base/system.h"
#include "cli/command.h"

static const Flag flag_database = {"-o", "FILE", NULL,
                                   "The compilation database to write or update"};

static Status run(Invocation *invocation)
{
    const char *path = flag_value(invocation, &flag_database);
    if (!path || !invocation->operands.count)
        return command_misused(invocation, "expected `cleave record -o FILE -- BUILD_COMMAND...`");
    // What ran before a Ctrl-C will not run again, so it must be saved.
    system_survive_interrupts();
    int status;
    if (!record_build(invocation->arena, invocation->operands, path, &status, invocation->diags))
        return STATUS_TROUBLE;
    return (Status)status;
}

const Command command_record = {
    .name = "record",
    .operands = "-- BUILD_COMMAND...",
    .summary = "Run any build, and note its commands for --commands",
    .description = "Writes the build's compile, archive and link commands, failed ones too, as a\n"
                   "compilation database. Only commands that run are seen, so start from a clean\n"
                   "build. A later run updates the file.\n"
                   "\n"
                   "The exit status is the build's, or 2 if it could not be run or recorded.",
    .flags = FLAGS(&flag_database),
    .rank = 82,
    .run = run,
};
