// wrong-api-macro on a class that its library never compiles:
//
//     struct MARKET_API Feed { Feed() : ticks(0) {} int ticks; };    // in no source of `market`
//
// Under MSVC's rules users import every member of such a class, inline or implicit, and the DLL
// exports them only from a source that includes it.
#include "check/checker.h"
#include "check/headers/headers.h"
#include "obj/cxx_readable.h"

// The files that are compiled while some macro exports. They are found from the text, so there may
// be too many.
typedef struct {
    Map paths;
    Strings unresolved; // the includes that led to no file
    bool is_uncertain;  // there may be too few
} IncludedFiles;

static bool exports_with(const Index *index, const Source *source, MacroOwner owner)
{
    const Part *part = source->part;
    EACH (sibling, part->image->parts)
        if (text_equal(sibling->api.macro, owner.api.macro))
            return true;
    return text_equal(part->target->api.macro, owner.api.macro) ||
           dialect_defines(&index->survey->dialects[source->compile->index], owner.api.define);
}

static IncludedFiles *find_included(const Checker *checker, MacroOwner owner)
{
    Arena *arena = checker->arena;
    Survey *survey = checker->index->survey;
    IncludedFiles *included = NEW(arena, IncludedFiles);
    Files sources = {0};
    EACH (node, checker->graph->nodes) {
        included->is_uncertain |= node->image->target == owner.target && node->image->unbuilt.count;
        EACH_REF (source, node->image->sources) {
            File *file = survey_source(survey, source);
            if (file && exports_with(checker->index, source, owner))
                vec_push(arena, &sources, file);
            included->is_uncertain |=
                !file && !source->compile && node->image->target == owner.target;
        }
    }
    Files files = survey_closure_of_all(arena, survey, sources);
    EACH (file, files) {
        map_add(arena, &included->paths, file->path);
        included->is_uncertain |= file->directives.includes_by_macro;
        EACH (include, file->directives.includes)
            if (!include.file)
                vec_push(arena, &included->unresolved, text_concat(arena, "/", include.name));
    }
    strings_sort_unique(&included->unresolved);
    return included;
}

static bool may_include(const IncludedFiles *included, const char *path)
{
    if (included->is_uncertain || map_get(&included->paths, path))
        return true;
    return vec_any(included->unresolved, name, text_ends(path, name));
}

// A member that some source defines is judged by where that is.
static bool has_compiled_member(const Graph *graph, const Declaration *type)
{
    EACH (member, type->members)
        EACH (symbol, member->symbols) {
            const Name *name = graph_find(graph, symbol);
            if (member->kind != DECLARED_CLASS && !member->is_inline && name && name->definitions &&
                name->definitions->symbol->binding == BINDING_STRONG)
                return true;
        }
    return false;
}

// Where the link fails already, its findings get the advice. Returns whether there are any.
static bool advise_unresolved(const Checker *checker, const Declaration *type, const char *help)
{
    const char *scope = text_concat(checker->arena, type->name, "::");
    bool found = false;
    EACH (finding, checker->findings->list)
        if (finding->code == CODE_UNRESOLVED_SYMBOL && checker->rules->has_msvc_rules &&
            text_starts(cxx_readable_plain_name(checker->arena, finding->name), scope)) {
            finding->help = help;
            finding->cause = type->name;
            found = true;
        }
    return found;
}

static void report(const Checker *checker, const Declaration *type, MacroOwner owner)
{
    Arena *arena = checker->arena;
    Place place = header_place(checker->graph->model, type);
    const char *help = text_format(arena, "include %s in a source of %s, or remove %s from %s",
                                   place.file, owner.name, owner.api.macro, type->name);
    if (advise_unresolved(checker, type, help))
        return;
    Finding *finding =
        findings_add(checker->findings, CODE_WRONG_API_MACRO, type->name, owner.name);
    finding->location = place;
    finding->message = text_format(arena, "%s has %s, but no source of %s includes the class",
                                   type->name, owner.api.macro, owner.name);
    finding_note(checker->findings, finding,
                 "with MSVC or clang-cl, its users import members that the DLL lacks");
    finding->help = help;
}

void check_unseen_classes(const Checker *checker)
{
    Index *index = checker->index;
    Map by_macro = {0};
    EACH (type, index->declarations) {
        if (!type->has_code || !type->mark.macro)
            continue;
        MacroOwner owner = header_macro_owner(checker->graph->model, type->mark.macro);
        // A macro is never dllimport unless some #if tests its library's define.
        if (!owner.target || owner.target->kind != KIND_SHARED || !owner.api.define ||
            !map_get(&index->survey->tested, owner.api.define))
            continue;
        void **included = map_slot(checker->arena, &by_macro, owner.api.macro);
        if (!*included)
            *included = find_included(checker, owner);
        if (!may_include(*included, type->file) && !has_compiled_member(checker->graph, type) &&
            header_is_marked_on_windows(index, type))
            report(checker, type, owner);
    }
}
