// Marks the explicit instantiations that a symbol comes from.
#include "fix/draft.h"
#include "source/explicit.h"

typedef struct {
    const char *path;
    Explicit text;
    Mark mark;
} Instantiation;

typedef VEC(Instantiation) Instantiations;

static Mark written_mark(const File *file, const Explicit *found)
{
    EACH (use, file->uses)
        if (use.end > found->macro_offset && use.end <= found->name_offset)
            return (Mark){use.macro, use.end - strlen(use.macro), strlen(use.macro)};
    return (Mark){0};
}

static void search_file(Draft *draft, const File *file, Strings scopes, Instantiations *all)
{
    const PatchedFile *patched = patch_open(&draft->repairs->patch, file->path);
    if (!patched)
        return;
    Explicits statements = explicit_scan(draft->arena, patched->text, patched->size, scopes);
    EACH_REF (found, statements)
        if (explicit_has_name(found, scopes))
            vec_push(draft->arena, all,
                     (Instantiation){file->path, *found, written_mark(file, found)});
}

static bool has_counterpart(Instantiations all, const Explicit *one)
{
    EACH (other, all)
        if (other.text.is_extern != one->is_extern &&
            text_equal(other.text.spelling, one->spelling))
            return true;
    return false;
}

// If a typedef hides which instantiation is the one, all those of the template are taken.
static Instantiations find_instantiations(Draft *draft, const char *demangled)
{
    Arena *arena = draft->arena;
    Strings scopes = explicit_scopes(arena, demangled);
    Survey *survey = draft->index->survey;
    Files files = survey_closure(arena, survey, survey_source(survey, draft->source));
    Instantiations all = {0}, exact = {0};
    EACH (file, files)
        if (index_sees(draft->index, draft->source, file->path))
            search_file(draft, file, scopes, &all);
    EACH_REF (found, all)
        if (explicit_is_spelled_in(arena, &found->text, demangled))
            vec_push(arena, &exact, *found);
    bool has_definition = false, has_declaration = false;
    EACH (found, exact) {
        has_definition |= !found.text.is_extern;
        has_declaration |= found.text.is_extern;
    }
    EACH_REF (found, all)
        if (!has_declaration && found->text.is_extern && !has_counterpart(all, &found->text))
            vec_push(arena, &exact, *found);
    return has_definition ? exact : all;
}

static bool mark_one(Draft *draft, const Instantiation *found, const char *macro)
{
    if (found->mark.macro && header_macro_suits(draft->definition, found->mark.macro)) {
        draft->settled = found->path;
        return true;
    }
    if (found->mark.macro)
        return draft_replace(draft, found->path, &found->mark, macro, found->text.written);
    PatchedFile *patched = draft_open(draft, found->path);
    return patched &&
           draft_insert(draft, patched, found->text.macro_offset, macro, found->text.written);
}

// An `extern template` may spell the same arguments another way, so one that has no counterpart
// gets its macro first. If that does not help, the definition's turn comes in the next round.
static bool is_declared_first(Instantiations all, const Explicit *definition)
{
    EACH_REF (other, all)
        if (other->text.is_extern && !other->mark.macro && !has_counterpart(all, &other->text))
            return true;
    return has_counterpart(all, definition);
}

bool instantiation_mark(Draft *draft)
{
    const char *demangled = index_demangle(draft->index, draft->finding->symbol);
    Instantiations all = find_instantiations(draft, demangled);
    if (!all.count)
        return draft_refuse(draft,
                            "it comes from a template, and %s has no explicit instantiation "
                            "of it written out",
                            draft->source->path);
    const char *macro = marking_macro(draft);
    bool is_msvc = model_rules(draft->graph->model)->has_msvc_rules;
    EACH_REF (found, all) {
        // For a class, GCC heeds only the first declaration, and MSVC only the definition.
        if (found->text.is_class && !found->text.is_extern && !is_msvc && !found->mark.macro &&
            is_declared_first(all, &found->text))
            continue;
        if (!macro || !mark_one(draft, found, macro))
            return false;
    }
    return true;
}
