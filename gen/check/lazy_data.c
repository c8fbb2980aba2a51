#include "check/lazy_data.h"

#include "check/checker.h"
#include "check/hazard.h"
#include "obj/demangle.h"

enum { MOST_DIAGNOSED = 20 };

bool lazy_data_is_shared_state(const Definition *definition)
{
    return hazard_is_shared_state(definition->symbol, definition->flags) &&
           !(definition->flags & SYMBOL_SYNTHETIC) && !hazard_is_reserved(definition->name->text);
}

static const char *claim(Arena *arena, const LazyData *fault, const char *name)
{
    if (!fault->user)
        return text_format(arena, "the lazy part %s exports %s, which is data", fault->part, name);
    if (fault->is_copy)
        return text_format(arena, "%s shares %s with the lazy part %s", fault->user, name,
                           fault->part);
    return text_format(arena, "%s uses %s, which is data of the lazy part %s", fault->user, name,
                       fault->part);
}

static const char *advice(const LazyData *fault)
{
    if (fault->is_copy)
        return "keep it in one source of an eager part, and reach it through a function";
    if (cxx_name_is_table(fault->symbol))
        return "define the class's first virtual function in an eager part, or keep the class "
               "inside the lazy one, behind functions that make its objects";
    return fault->user ? "define it in an eager part, or reach it through a function"
                       : "define it in an eager part, or stop exporting it";
}

void lazy_data_diagnose(const LazyData *faults, size_t count, Diags *diags)
{
    Arena *arena = diags->arena;
    for (size_t i = 0; i < count && i < MOST_DIAGNOSED; i++) {
        diag_error(diags, IN_FILE(faults[i].defined_in), "%s [%s]",
                   claim(arena, &faults[i], demangle(arena, faults[i].symbol)),
                   code_table[CODE_LAZY_DATA].name);
        diag_help(diags, "%s", advice(&faults[i]));
    }
    if (count > MOST_DIAGNOSED)
        diag_note(diags, "there are %zu more", count - MOST_DIAGNOSED);
}

static bool is_lazy(const Node *file)
{
    return file->image && image_is_lazy(file->image);
}

static Finding *report(const Checker *checker, const Node *part, const Definition *definition,
                       const Node *user, bool is_copy)
{
    LazyData fault = {definition->name->text, part->name, definition->unit->label,
                      user ? user->name : NULL, is_copy};
    Finding *finding = findings_add(checker->findings, CODE_LAZY_DATA, fault.symbol, fault.part);
    if (finding->message)
        return finding;
    finding->defined_in = fault.defined_in;
    finding->location = part->image->parts.items[0]->place;
    finding->message = claim(checker->arena, &fault, finding->name);
    finding->help = advice(&fault);
    return finding;
}

static bool has_eager_export(const Name *name, const Node *user)
{
    for (const Definition *other = name->definitions; other; other = other->next)
        if (other->exposure == EXPORTED && !other->node->is_archive && !is_lazy(other->node) &&
            vec_any(user->links, edge, edge.node == other->node))
            return true;
    return false;
}

static void check_uses(const Checker *checker, const Node *user)
{
    EACH (import, user->imports) {
        const Definition *data = import->provider;
        if (!data || !is_lazy(data->node) || !symbol_is_data(data->symbol) ||
            import->name->on_device || (data->flags & SYMBOL_SYNTHETIC) ||
            (symbol_is_inline(data->symbol) &&
             data->node->image->target->boundary == BOUNDARY_MARKED &&
             has_eager_export(import->name, user)))
            continue;
        finding_add_import(checker->findings, report(checker, data->node, data, user, false),
                           import);
    }
}

// A hidden copy in another library is a separate one however the part loads.
static void check_copies(const Checker *checker, const Node *part, const Definition *state)
{
    for (const Definition *copy = state->name->definitions; copy; copy = copy->next) {
        const Node *holder = copy->node;
        if (holder == state->node || !node_is_linked(holder) ||
            !nodes_load_together(checker->reach, state->node, holder) ||
            !(nodes_are_siblings(state->node, holder) ||
              (state->exposure == EXPORTED && (copy->symbol->flags & SYMBOL_EXPORTED))))
            continue;
        finding_add_user(checker->findings, report(checker, part, state, holder, true),
                         holder->name, copy->unit->label);
    }
}

static void check_definitions(const Checker *checker, const Node *part)
{
    EACH (definition, part->definitions) {
        if (lazy_data_is_shared_state(definition))
            check_copies(checker, part, definition);
        if (definition->exposure == EXPORTED &&
            laziness_owes_data(definition, part->image->target->boundary))
            report(checker, part, definition, NULL, false);
    }
}

static bool can_be_called(const Checker *checker, const Node *part)
{
    EACH (definition, part->definitions)
        if (definition->exposure == EXPORTED && !symbol_is_data(definition->symbol) &&
            (definition->imported || !symbol_is_inline(definition->symbol)))
            return true;
    EACH (file, checker->by_file->nodes)
        if (vec_any(file->imports, import, import->provider && import->provider->node == part))
            return true;
    return false;
}

static void check_initializers(const Checker *checker, const Node *part)
{
    if (!vec_any(part->units, unit, unit->object->has_initializer) || can_be_called(checker, part))
        return;
    Finding *finding = findings_add(checker->findings, CODE_DROPPED_REGISTRATION, "", part->name);
    finding->location = part->image->parts.items[0]->place;
    finding->message = text_format(
        checker->arena,
        "%s has static initialisers, but it is lazy and nothing can call it, so it is never loaded",
        part->name);
    finding->help = "move what registers itself to an eager part, or remove `lazy`";
}

void check_lazy_data(const Checker *checker)
{
    Nodes files = checker->by_file->nodes;
    if (!vec_any(files, file, is_lazy(file)))
        return;
    EACH (file, files)
        if (!file->is_archive)
            check_uses(checker, file);
    EACH (file, files) {
        if (!is_lazy(file))
            continue;
        check_definitions(checker, file);
        check_initializers(checker, file);
    }
}
