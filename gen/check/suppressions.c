#include "check/suppressions.h"

#include "graph/pattern.h"

static bool check_code(Arena *arena, const Suppression *suppression, Diags *diags)
{
    if (code_find(suppression->code) != CODE_COUNT)
        return true;
    diag_error(diags, suppression->place, "no finding has the code '%s'", suppression->code);
    diag_suggest(diags, suppression->code, code_names(arena));
    return false;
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

// Returns whether any suppression accepts the finding, and sets `matched` for each that does.
static bool is_accepted(const Model *model, PatternSet *patterns, const Finding *finding,
                        bool *matched)
{
    // A finding about a whole image goes by that image's name.
    Numbers found = *finding->symbol ? pattern_set_find(patterns, finding->symbol, finding->name)
                                     : pattern_set_find(patterns, finding->image, finding->image);
    bool accepted = false;
    EACH (i, found)
        if (text_equal(model->suppressions.items[i].code, code_table[finding->code].name))
            accepted = matched[i] = true;
    return accepted;
}

static void take_out_suppressed(const Model *model, Findings *findings, bool *matched)
{
    Strings symbols = {0};
    EACH (suppression, model->suppressions)
        vec_push(findings->arena, &symbols, suppression.symbol ? suppression.symbol : "*");
    PatternSet *patterns = pattern_set_make(findings->arena, symbols);
    size_t before = findings->list.count;
    vec_filter(&findings->list, finding, !is_accepted(model, patterns, finding, matched));
    findings->suppressed += before - findings->list.count;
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
