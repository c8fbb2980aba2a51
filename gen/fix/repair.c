// Chooses which declarations to mark for each finding.
#include "base/path.h"
#include "fix/draft.h"
#include "obj/cxx_name.h"

static bool is_about_macros(const Finding *finding)
{
    return finding->definition &&
           (finding->code == CODE_MISSING_EXPORT || finding->code == CODE_MISSING_IMPORT ||
            finding->code == CODE_WRONG_API_MACRO || finding->code == CODE_INLINE_LEAK ||
            finding->code == CODE_SPLIT_TYPE_IDENTITY ||
            finding->code == CODE_UNRESOLVED_IN_CONSUMER);
}

static bool is_about_lost_header(const Finding *finding)
{
    return finding->code == CODE_WRONG_API_MACRO && !finding->definition && finding->is_fixable;
}

static SourceList users_of(Arena *arena, const Definition *definition)
{
    SourceList sources = {0};
    for (const Import *import = definition->name->imports; import; import = import->next)
        EACH (use, import->uses)
            if (import->provider == definition && use.unit->source)
                vec_push(arena, &sources, use.unit->source);
    return sources;
}

static void read_declarations(const Graph *graph, Index *index, const Findings *findings)
{
    SourceList sources = {0};
    Strings symbols = {0};
    EACH (finding, findings->list) {
        if (!is_about_macros(finding))
            continue;
        vec_push(index->arena, &symbols, finding->symbol);
        vec_push(index->arena, &sources, finding->definition->unit->source);
        if (finding->code == CODE_MISSING_IMPORT) {
            SourceList users = users_of(index->arena, finding->definition);
            vec_append(index->arena, &sources, users);
        }
    }
    index_expect(index, symbols);
    // In the order of the check, so that its cached digests serve again.
    header_read_public(graph, index, false);
    header_read_marked(graph, index);
    index_read_included(index, sources);
    index_read_sources(index, sources);
}

// Tries one way to repair, and leaves no trace if it fails.
static bool attempt(Draft *draft, bool (*mark)(Draft *, const Declaration *),
                    const Declaration *declaration)
{
    Draft trial = *draft;
    trial.proposals = (Proposals){0};
    if (!mark(&trial, declaration))
        return false;
    vec_append(draft->arena, &draft->proposals, trial.proposals);
    return true;
}

// Whether an earlier repair has put a macro on the class.
static bool is_being_marked(const Draft *draft, const Declaration *type)
{
    const PatchedFile *patched = type ? map_get(&draft->repairs->patch.by_path, type->file) : NULL;
    for (size_t at = patched ? type->name_offset : 0; patched && at > type->start; at--)
        if (patched_edits_at(patched, at).count)
            return true;
    return false;
}

static bool is_wanted(const Draft *draft, const Declaration *declaration)
{
    EACH (symbol, declaration->symbols) {
        const Name *name = graph_find(draft->graph, symbol);
        if ((name && name->imports) || map_get(&draft->leaks, symbol) ||
            map_get(&draft->offers, symbol))
            return true;
    }
    return false;
}

static bool is_offered(const Draft *draft, const Declaration *member)
{
    return vec_any(member->symbols, symbol, map_get(&draft->offers, symbol));
}

// A public class that is used as a whole, in a project that marks classes and never their members;
// or that is offered as a whole, in one that has marked neither yet.
static bool lacks_customary_macro(const Draft *draft, const Declaration *type)
{
    size_t wanted = 0;
    bool is_new = false, is_polymorphic = false;
    EACH (member, type->members) {
        wanted += member->kind != DECLARED_CLASS && is_wanted(draft, member);
        is_new |= is_offered(draft, member);
        is_polymorphic |= member->is_virtual;
    }
    // Outsiders need the vtable and type information of a polymorphic one too.
    if (is_new && is_polymorphic)
        return true;
    return !draft->marks_members && (draft->marks_classes || is_new) && wanted > 1 &&
           draft_header_owner(draft, type->file);
}

// Users cannot name a private member, so a macro on it would puzzle them.
static bool is_better_on_class(Draft *draft, const Declaration *member)
{
    return member->owner && !member->mark.macro && !member->sets_visibility &&
           (member->is_private || !marking_has_room(draft, member) ||
            lacks_customary_macro(draft, member->owner));
}

static bool mark(Draft *draft, const Declaration *declaration)
{
    const Declaration *owner = declaration->owner;
    if (declaration->kind == DECLARED_CLASS)
        return marking_class(draft, declaration);
    if (owner && (owner->mark.macro || is_being_marked(draft, owner)))
        return marking_class(draft, owner);
    if (is_better_on_class(draft, declaration) && attempt(draft, marking_class, owner))
        return true;
    return marking_declaration(draft, declaration);
}

static bool correct_macros(Draft *draft, Declarations found)
{
    EACH (declaration, found) {
        const Mark *written = header_mark(declaration);
        if (written && !marking_suits_name(draft->definition->name, written->macro) &&
            !mark(draft, declaration))
            return false;
    }
    return true;
}

static bool add_imports(Draft *draft, Declarations found)
{
    SourceList users = users_of(draft->arena, draft->definition);
    EACH (declaration, found) {
        bool is_seen = vec_any(users, user, index_sees(draft->index, user, declaration->file));
        if (is_seen && header_mark(declaration))
            draft->settled = declaration->file;
        else if (is_seen && !mark(draft, declaration))
            return false;
    }
    return true;
}

// Where the macro could go, best first.
typedef enum { SITE_HEADER, SITE_SOURCE, SITE_DEFINITION, SITE_NONE } MacroSite;

static MacroSite site_of(Draft *draft, const Declaration *declaration)
{
    if (declaration->kind == DECLARED_CLASS)
        return SITE_HEADER;
    const Declaration *owner = declaration->owner;
    if ((!marking_has_room(draft, declaration) && (!owner || owner->is_generated)) ||
        draft_protection(draft, declaration->file))
        return SITE_NONE;
    if (declaration->is_definition && !owner) {
        // MSVC's rules want a member's macro inside its class.
        bool is_barred =
            declaration->is_member && model_rules(draft->graph->model)->needs_dllimport;
        return is_barred ? SITE_NONE : SITE_DEFINITION;
    }
    const File *file = survey_find(draft->index->survey, declaration->file);
    return file && file->is_source ? SITE_SOURCE : SITE_HEADER;
}

// Every declaration at the best site is marked, a friend declaration too: Windows wants the first
// to have the macro, and which is first depends on the includer.
static bool add_export(Draft *draft, Declarations seen)
{
    MacroSite best = SITE_NONE;
    EACH (declaration, seen) {
        const Mark *written = header_mark(declaration);
        if (written && header_is_stray_macro(draft->index, draft->definition, written->macro))
            return mark(draft, declaration);
        if (written) {
            draft->settled = declaration->file;
            return true;
        }
        if (declaration->sets_visibility)
            return mark(draft, declaration);
        MacroSite site = site_of(draft, declaration);
        best = site < best ? site : best;
    }
    EACH (declaration, seen)
        if (site_of(draft, declaration) == best && !mark(draft, declaration))
            return false;
    return true;
}

// Whether the class is one library's to export, so that its type information can be one.
static bool can_unify(Draft *draft, const Declaration *type)
{
    if (type->is_template)
        return draft_refuse(draft, "it comes from a template, which no one library owns");
    const Target *owner = draft_header_owner(draft, type->file);
    return type->kind != DECLARED_ENUM && draft->definition->node->image->kind == KIND_SHARED &&
           (!owner || owner == draft->source->part->target);
}

static bool can_be_exported(Draft *draft)
{
    const Definition *definition = draft->definition;
    if (!survey_source(draft->index->survey, draft->source))
        return draft_refuse(draft, "%s is not compiled from C or C++ here",
                            definition->unit->label);
    if (draft->finding->code != CODE_WRONG_API_MACRO &&
        draft->source->part->target->kind == KIND_STATIC)
        return draft_refuse(draft, "it is in the static library %s, which exports nothing",
                            draft->source->part->target->name);
    if (header_is_thread_local(definition) &&
        (draft->finding->code == CODE_UNRESOLVED_IN_CONSUMER ||
         !model_rules(draft->graph->model)->exports_thread_data))
        return draft_refuse(draft, "a DLL cannot export thread-local data");
    return definition->exposure == EXPORTED || definition->exposure == HIDDEN_IN_OBJECT;
}

// MinGW exports a thunk with its class, but not with its function.
static bool is_windows_thunk(const Draft *draft, const Finding *finding)
{
    return finding->code == CODE_MISSING_EXPORT && cxx_name_is_thunk(finding->symbol) &&
           model_rules(draft->graph->model)->needs_dllimport;
}

static bool comes_from_template(const Finding *finding, Declarations found)
{
    if (!found.count)
        return strchr(finding->name, '<');
    return found.items[0]->is_template && !index_member_symbol(found.items[0]);
}

static bool draft_repair(Draft *draft)
{
    if (!can_be_exported(draft))
        return false;
    Code code = draft->finding->code;
    Declarations found = index_find(draft->index, draft->finding->symbol), seen = {0};
    EACH (declaration, found)
        if (index_sees(draft->index, draft->source, declaration->file))
            vec_push(draft->arena, &seen, declaration);
    if (code == CODE_SPLIT_TYPE_IDENTITY && (!seen.count || !can_unify(draft, seen.items[0])))
        return false;
    if (comes_from_template(draft->finding, found))
        return instantiation_mark(draft);
    if (is_windows_thunk(draft, draft->finding))
        EACH (declaration, seen)
            if (declaration->owner)
                return marking_class(draft, declaration->owner);
    if (code == CODE_MISSING_IMPORT)
        return add_imports(draft, found);
    if (code == CODE_WRONG_API_MACRO && !correct_macros(draft, found))
        return false;
    if (draft->definition->exposure == EXPORTED)
        return true;
    if (!seen.count)
        return draft_refuse(draft, "libclang finds no declaration of it in %s",
                            draft->source->path);
    return add_export(draft, seen);
}

static bool is_newer_than_objects(const Draft *draft, const char *path)
{
    SourceList sources = {0};
    if (draft->finding->code == CODE_MISSING_IMPORT)
        sources = users_of(draft->arena, draft->definition);
    else
        vec_push(draft->arena, &sources, draft->source);
    EACH (source, sources)
        if (file_stamp(path).modified >=
            file_stamp(model_build_path(draft->arena, draft->graph->model, source->object))
                .modified)
            return true;
    return false;
}

// For a declaration that has its macro already. If building would not help, refuses.
static bool awaits_build(Draft *draft)
{
    draft->is_marked = true;
    if (!marking_macro(draft))
        return false;
    return is_newer_than_objects(draft, draft->settled) ||
           draft_refuse(draft, "it has an export macro in %s already, to no effect",
                        draft_short_path(draft, draft->settled));
}

static RepairResult repair(Draft draft, Finding *finding)
{
    RepairResult result = {.finding = finding, .outcome = OUTCOME_LEFT};
    if (!draft.index)
        return result;
    draft.finding = finding;
    if (is_about_lost_header(finding) && merge_replace_header(&draft) && draft_commit(&draft))
        return (RepairResult){finding, OUTCOME_EDITED, .proposals = draft.proposals};
    result.reason = draft.obstacle;
    if (!is_about_macros(finding))
        return result;
    draft.definition = finding->definition;
    draft.source = finding->definition->unit->source;
    if (map_get(draft.repairs->refused, repairs_key(draft.arena, finding))) {
        draft_refuse(&draft, "the edit did not compile");
    } else if (draft_repair(&draft) && draft_commit(&draft)) {
        result.proposals = draft.proposals;
        if (draft.proposals.count)
            result.outcome = OUTCOME_EDITED;
        else if (draft.settled && awaits_build(&draft))
            result.outcome = OUTCOME_AWAITS_BUILD;
    }
    result.reason = draft.obstacle;
    result.is_marked = draft.is_marked;
    return result;
}

static bool needs_class(Draft *draft, const Finding *finding)
{
    if (!draft->index || !is_about_macros(finding))
        return false;
    if (is_windows_thunk(draft, finding))
        return true;
    Declarations found = index_find(draft->index, finding->symbol);
    return vec_any(found, declaration,
                   declaration->kind == DECLARED_CLASS || is_better_on_class(draft, declaration));
}

bool repairs_plan(Arena *arena, const Graph *graph, const Findings *findings, unsigned jobs,
                  Repairs *repairs, Diags *diags)
{
    repairs->model = graph->model;
    repairs->patch.arena = arena;
    Draft draft = {.arena = arena, .graph = graph, .repairs = repairs};
    EACH (finding, findings->list) {
        const char *problem = NULL;
        if (finding->code == CODE_INLINE_LEAK)
            map_add(arena, &draft.leaks, finding->symbol);
        if (finding->code == CODE_UNRESOLVED_IN_CONSUMER)
            map_add(arena, &draft.offers, finding->symbol);
        if (draft.index || (!is_about_macros(finding) && !is_about_lost_header(finding)))
            continue;
        draft.index = index_open(arena, graph->model, jobs, &problem);
        if (!draft.index)
            return diag_error(diags, NOWHERE, "cannot find the declarations to repair: %s",
                              problem);
        read_declarations(graph, draft.index, findings);
        marking_prepare(&draft);
    }
    // Classes go first, so that no member gets a macro that its class is about to.
    EACH (finding, findings->list)
        if (needs_class(&draft, finding))
            vec_push(arena, &repairs->repairs, repair(draft, finding));
    EACH (finding, findings->list)
        if (!needs_class(&draft, finding))
            vec_push(arena, &repairs->repairs, repair(draft, finding));
    merge_sweep_macros(draft);
    return true;
}
