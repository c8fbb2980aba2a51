#include "check/finding.h"

static void print_users(Buffer *out, const Finding *finding)
{
    if (!finding->used_by.count)
        return;
    User first = finding->used_by.items[0];
    buffer_printf(out, "  used by     %s", *first.source ? first.source : first.image);
    if (finding->used_by.count > 1)
        buffer_printf(out, " (and %zu more)", finding->used_by.count - 1);
    buffer_add_char(out, '\n');
}

static void print_finding(Buffer *out, const Finding *finding, const char *help, Palette palette)
{
    const char *colours[] = {
        [LEVEL_ERROR] = palette.error,
        [LEVEL_WARNING] = palette.warning,
        [LEVEL_NOTE] = palette.note,
    };
    buffer_printf(out, "%s%s[%s]%s: %s%s%s\n", colours[finding->level], level_name(finding->level),
                  code_table[finding->code].name, palette.reset, palette.bold, finding->message,
                  palette.reset);
    print_users(out, finding);
    if (finding->defined_in)
        buffer_printf(out, "  defined in  %s\n", finding->defined_in);
    if (finding->location.file) {
        buffer_printf(out, "  declared at %s", finding->location.file);
        if (finding->location.line)
            buffer_printf(out, ":%u", finding->location.line);
        buffer_add_char(out, '\n');
    }
    EACH (note, finding->notes)
        buffer_printf(out, "  note: %s\n", note);
    if (help)
        buffer_printf(out, "  %shelp%s: %s\n", palette.note, palette.reset, help);
    buffer_add_char(out, '\n');
}

void findings_print_text(Buffer *out, const Findings *findings, Palette palette)
{
    EACH (finding, findings->list)
        print_finding(out, finding, finding_help(findings, finding), palette);
    EACH (skip, findings->skipped)
        buffer_printf(out, "%sskipped%s %s: %s\n", palette.warning, palette.reset, skip.check,
                      skip.reason);
}
