#include "check/suppressions.h"

#include "base/glob.h"
#include "graph/pattern.h"

static bool check_code(Arena *arena, const Suppression *suppression, Diags *diags)
{
    if (code_find(suppression->code) != CODE_COUNT)
        return true;
    diag_error(diags, suppression->place, "no finding has the code '%s'", suppression->code);
    diag_suggest(diags, suppression->code, code_names(arena));
    return false;
}

static bool accepts(const Suppression *suppression, const Finding *finding)
{
    if (!text_equal(suppression->code, code_table[finding->code].name))
        return false;
    if (!suppression->symbol)
        return true;
    // A finding about a whole image goes by that image's name.
    return *finding->symbol ? pattern_matches(suppression->symbol, finding->symbol, finding->name)
                            : glob_match_name(suppression->symbol, finding->image);
}

static void report_stale(Findings *findings, const Suppression *suppression)
{
    const char *symbol = suppression->symbol ? suppression->symbol : "";
    Finding *finding = findings_add(findings, CODE_STALE_SUPPRESSION, symbol, suppression->code);
    finding->location = suppression->place;
    finding->message = text_format(findings->arena, "the suppression of %s%s%s matches nothing",
                                   suppression->code, *symbol ? " for " : "", symbol);
    finding->help = *symbol ? NULL : "delete it";
    finding->repair.kind = REPAIR_SUPPRESSION;
    finding->image = "";
}

static void take_out_suppressed(const Model *model, Findings *findings, bool *matched)
{
    size_t kept = 0;
    EACH (finding, findings->list) {
        bool accepted = false;
        for (size_t i = 0; i < model->suppressions.count; i++)
            if (accepts(&model->suppressions.items[i], finding))
                accepted = matched[i] = true;
        if (!accepted)
            findings->list.items[kept++] = finding;
    }
    findings->suppressed += findings->list.count - kept;
    findings->list.count = kept;
}

bool suppressions_apply(const Model *model, CodeSet searched, Findings *findings, Diags *diags)
{
    bool valid = true;
    EACH_REF (suppression, model->suppressions)
        valid &= check_code(findings->arena, suppression, diags);
    if (!valid)
        return false;
    findings_settle(findings);
    bool *matched = NEW_ARRAY(findings->arena, bool, model->suppressions.count);
    take_out_suppressed(model, findings, matched);
    for (size_t i = 0; i < model->suppressions.count; i++) {
        const Suppression *suppression = &model->suppressions.items[i];
        if (!matched[i] && (searched & CODE_BIT(code_find(suppression->code))))
            report_stale(findings, suppression);
    }
    // A suppression that holds for only some configurations can be excused in turn.
    take_out_suppressed(model, findings, matched);
    findings_settle(findings);
    return true;
}
