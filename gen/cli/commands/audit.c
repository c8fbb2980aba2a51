#include "audit/audit.h"
#include "cli/verdict.h"

static Status run(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    if (!invocation->operands.count)
        return command_misused(invocation, "name the libraries, programs or archives to audit");
    if (!verdict_check_flags(invocation))
        return STATUS_TROUBLE;
    AuditOptions options = {invocation->operands, flag_given(invocation, &flag_unused)};
    Findings findings = {.arena = arena};
    Buffer summary = {.arena = arena};
    size_t files = audit_run(options, &findings, &summary, invocation->diags);
    if (!files)
        return STATUS_TROUBLE;
    if (verdict_is_text(invocation)) {
        buffer_add_char(&summary, '\n');
        command_print(&summary);
    }
    return verdict_deliver(invocation, &findings,
                           text_format(arena, "%zu file%s", files, text_plural(files)));
}

const Command command_audit = {
    .name = "audit",
    .operands = "FILE...",
    .summary = "Check built libraries, programs or archives, with no manifest",
    .description =
        "Reads ELF, PE and Mach-O files, and never runs or loads them.\n"
        "\n"
        "For shared libraries and programs, it finds dependencies as the loader would. It\n"
        "reports imports that nothing provides, imports that arrive only through another\n"
        "library's dependency, names exported twice, and how many exports each file has.\n"
        "It accepts weak imports and the C runtime's. It accepts duplicates that are weak,\n"
        "differ in version, replace operator new or delete, or are JNI entry points.\n"
        "\n"
        "Each archive is taken for the shared library that it would become. It reports\n"
        "hidden symbols that cross between them, and cycles. Symbols defined outside the\n"
        "files given are only counted.",
    .flags = FLAGS(VERDICT_FLAGS, &flag_unused),
    .rank = 120,
    .run = run,
};
