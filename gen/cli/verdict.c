#include "cli/verdict.h"

#include "check/baseline.h"

const Flag flag_findings_format = {"--format", "FORMAT", "text|json|sarif",
                                   "How to print the findings"};
const Flag flag_strict = {"--strict", NULL, NULL, "Fail on warnings and skipped checks too"};
const Flag flag_unused = {"--unused", NULL, NULL, "Also note what is exported or linked in vain"};
const Flag flag_baseline = {"--baseline", "FILE", NULL, "Leave out the findings that FILE lists"};
const Flag flag_update_baseline = {"--update-baseline", NULL, NULL,
                                   "Write today's findings to the --baseline file"};

bool verdict_check_flags(const Invocation *invocation)
{
    if (!flag_given(invocation, &flag_update_baseline) || flag_given(invocation, &flag_baseline))
        return true;
    command_misused(invocation, "--update-baseline needs --baseline FILE");
    return false;
}

bool verdict_is_text(const Invocation *invocation)
{
    const char *format = flag_value(invocation, &flag_findings_format);
    return !format || text_equal(format, "text");
}

void verdict_announce(const Invocation *invocation, Buffer *text)
{
    fputs(buffer_text(text), verdict_is_text(invocation) ? stdout : stderr);
}

static bool use_baseline(Invocation *invocation, Findings *findings)
{
    const char *path = flag_value(invocation, &flag_baseline);
    if (!path)
        return verdict_check_flags(invocation);
    if (flag_given(invocation, &flag_update_baseline) &&
        !baseline_update(path, findings, invocation->diags))
        return false;
    return baseline_apply(path, findings, invocation->diags);
}

// "2 errors, 1 warning in 3 images (4 suppressed)"
static void print_tally(Buffer *out, const Findings *findings, const char *checked)
{
    Arena *arena = out->arena;
    Strings counts = {0}, asides = {0};
    for (Level level = LEVEL_ERROR; level <= LEVEL_NOTE; level++) {
        size_t count = findings_count(findings, level);
        if (count)
            vec_push(arena, &counts,
                     text_format(arena, "%zu %s%s", count, level_name(level), text_plural(count)));
    }
    if (findings->suppressed)
        vec_push(arena, &asides, text_format(arena, "%zu suppressed", findings->suppressed));
    if (findings->baselined)
        vec_push(arena, &asides, text_format(arena, "%zu in the baseline", findings->baselined));

    buffer_printf(out, "%s in %s", counts.count ? strings_join(arena, counts, ", ") : "no findings",
                  checked);
    if (asides.count)
        buffer_printf(out, " (%s)", strings_join(arena, asides, ", "));
    buffer_add(out, findings->skipped.count ? ", but some checks were skipped\n" : "\n");
}

Status verdict_status(const Invocation *invocation, const Findings *findings)
{
    bool has_doubts = findings_count(findings, LEVEL_WARNING) ||
                      vec_any(findings->skipped, skip, !skip.is_inherent);
    bool fails = findings_count(findings, LEVEL_ERROR) ||
                 (has_doubts && flag_given(invocation, &flag_strict));
    return fails ? STATUS_FAILED : STATUS_OK;
}

Status verdict_deliver(Invocation *invocation, Findings *findings, const char *checked)
{
    findings_settle(findings);
    if (!use_baseline(invocation, findings))
        return STATUS_TROUBLE;

    const char *format = flag_value(invocation, &flag_findings_format);
    Buffer out = {.arena = invocation->arena};
    if (text_equal(format, "json")) {
        findings_print_json(&out, findings);
    } else if (text_equal(format, "sarif")) {
        findings_print_sarif(&out, findings);
    } else {
        findings_print_text(&out, findings, terminal_palette(stdout));
        if (checked)
            print_tally(&out, findings, checked);
    }
    command_print(&out);
    return verdict_status(invocation, findings);
}
