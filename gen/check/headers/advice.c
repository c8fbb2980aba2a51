// Advice that takes declarations to get right. Objects show that a symbol is hidden or undefined,
// but not that its macro is there already, or is empty, or that it is a constant.
#include "check/advice.h"
#include "check/checker.h"
#include "check/headers/headers.h"

static bool is_usable(Index *index, const Source *source, Api api)
{
    return api.header ||
           dialect_defines(&index->survey->dialects[source->compile->index], api.macro) ||
           index_defining_header(index, source, api.macro);
}

const char *header_right_macro(Index *index, const Definition *definition)
{
    const Source *source = definition->unit->source;
    const Part *part = source->part;
    // A library's own export header may know nothing of its parts.
    bool has_own = part->api.macro && (text_equal(part->api.macro, part->target->api.macro) ||
                                       !source->compile || is_usable(index, source, part->api));
    return has_own ? part->api.macro : part->target->api.macro;
}

const char *header_macro_defect(Index *index, const Definition *definition, const char *macro)
{
    const Source *source = definition->unit->source;
    bool is_generated = header_macro_owner(index->survey->model, macro).api.header;
    const char *text = is_generated ? NULL : index_macro_text(index, source, macro, FOR_THIS_BUILD);
    if (!text || strstr(text, "dllexport") || strstr(text, "\"default\"") ||
        strstr(text, "\"protected\""))
        return NULL;
    return text_format(index->arena, "%s expands to %s in this build of %s", macro,
                       *text ? text_format(index->arena, "`%s`", text) : "nothing",
                       definition->node->name);
}

static void advise_marked(const Checker *checker, Finding *finding, const Declaration *declaration)
{
    const char *macro = header_mark(declaration)->macro;
    const Definition *definition = finding->definition;
    if (header_is_stray_macro(checker->index, definition, macro)) {
        finding->help = text_format(checker->arena, "replace %s with %s", macro,
                                    header_right_macro(checker->index, definition));
        return;
    }
    const char *defect = header_macro_defect(checker->index, definition, macro);
    finding->is_fixable = false;
    if (defect) {
        finding->cause = defect;
        finding->help = text_format(checker->arena, "%s: define it as %s", defect,
                                    checker->rules->export_attribute);
    } else if (strings_contain(definition->unit->home->image->stale,
                               definition->unit->source->path)) {
        finding->cause = finding->help =
            text_format(checker->arena, "it has %s now: build again", macro);
    } else {
        finding->help = text_format(checker->arena,
                                    "%s does not reach it: look for a flag, a pragma or an earlier "
                                    "declaration that hides it",
                                    macro);
    }
}

static void advise_hidden(const Checker *checker, Finding *finding)
{
    Arena *arena = checker->arena;
    Index *index = checker->index;
    const Source *source = finding->definition->unit->source;
    const Declaration *unseen = NULL;
    Declarations found = index_find(index, finding->symbol);
    EACH (declaration, found) {
        bool is_seen = index_sees(index, source, declaration->file);
        if (declaration->owner)
            finding->cause = declaration->owner->name;
        if (is_seen && declaration->is_hidden) {
            finding->help =
                "it is hidden on purpose: give it the export macro instead, or do without it";
            finding->is_fixable = false;
            return;
        }
        if (declaration->is_template || !header_mark(declaration))
            continue;
        if (is_seen) {
            advise_marked(checker, finding, declaration);
            return;
        }
        unseen = declaration;
    }
    const char *macro = header_right_macro(index, finding->definition);
    EACH (declaration, found)
        macro = header_customary_macro(index, finding->definition, declaration, macro);
    const char *defect = header_macro_defect(index, finding->definition, macro);
    if (defect) {
        finding->cause = defect;
        finding->help = text_format(arena, "%s: define it as %s, and then run `cleave fix`", defect,
                                    checker->rules->export_attribute);
        finding->is_fixable = false;
    } else if (unseen) {
        finding->help =
            text_format(arena, "include %s in %s, so that the definition sees the macro",
                        header_place(index->survey->model, unseen).file, source->path);
    } else {
        advice_add_macro(arena, finding, macro);
    }
}

// Before C++17, a constant member that is bound to a reference needs a definition too.
static void advise_undefined(const Checker *checker, Finding *finding)
{
    Declarations found = index_find(checker->index, finding->symbol);
    EACH (declaration, found)
        if (declaration->owner && declaration->has_value)
            finding->help = text_format(
                checker->arena,
                "its value is in the class, but a reference to it needs a definition: define %s, "
                "with no initialiser, in one source of its library; or make it `constexpr` under "
                "C++17",
                finding->name);
}

void header_advise(const Checker *checker)
{
    EACH (finding, checker->findings->list) {
        const Definition *definition = finding->definition;
        bool lacks_macro = finding->code == CODE_MISSING_EXPORT ||
                           finding->code == CODE_INLINE_LEAK ||
                           finding->code == CODE_UNRESOLVED_IN_CONSUMER;
        if (lacks_macro && finding->is_fixable &&
            survey_source(checker->index->survey, definition->unit->source))
            advise_hidden(checker, finding);
        else if (finding->code == CODE_UNRESOLVED_SYMBOL)
            advise_undefined(checker, finding);
    }
}
