#include "plan/symbol_table.h"

#include "check/hazard.h"
#include "import/files.h"

// What the definitions and uses of one name have in common.
typedef struct {
    uint32_t strong, weak; // counts of definitions
    bool visible, hidden, hidden_for_good, writable, on_device;
    bool is_data, is_thread_data, is_synthetic, plain_prebuilt_use, is_scripted_local,
        has_live_copy;
    const char *name;
} Facts;

typedef struct {
    Arena *arena;
    BoundaryKind boundary;
    Facts *facts; // by symbol
    Pairs definers, strong_definers, users, weak_users;
} TableBuilder;

// The members, linked into one library.
static const Graph *link_members(Arena *arena, const PlanRequest *request)
{
    BareLibrary merged = {.name = ""};
    EACH (name, request->wrapped)
        vec_push(arena, &merged.link_flags, text_concat(arena, "--wrap=", name));
    EACH (assignment, request->assignments)
        vec_push(arena, &merged.link_flags, text_concat(arena, "--defsym=", assignment));
    vec_reserve(arena, &merged.objects, request->members.count);
    EACH_REF (member, request->members)
        vec_push(arena, &merged.objects, *member->object);
    return files_load_graph(arena, (BareLibraries){&merged, 1, 0},
                            (GraphOptions){.lists_mentions = true, .linker = request->linker});
}

static void add_definition(TableBuilder *builder, Pair pair, const Symbol *symbol, bool is_prebuilt)
{
    Facts *facts = &builder->facts[pair.from];
    bool visible = symbol->flags & SYMBOL_EXPORTED;
    vec_push(builder->arena, &builder->definers, pair);
    if (symbol->binding == BINDING_STRONG) {
        vec_push(builder->arena, &builder->strong_definers, pair);
        facts->strong++;
    } else {
        facts->weak++;
    }
    facts->name = symbol->name;
    facts->on_device = symbol->flags & SYMBOL_DEVICE;
    facts->visible |= visible;
    facts->hidden |= !visible;
    facts->hidden_for_good |= !visible && is_prebuilt;
    facts->writable |= (symbol->flags & SYMBOL_WRITABLE) != 0;
    facts->is_synthetic |= (symbol->flags & SYMBOL_SYNTHETIC) != 0;
    facts->has_live_copy |= !hazard_is_excused_cache(symbol, is_prebuilt);
    facts->is_thread_data |= symbol->kind == SYMBOL_THREAD_DATA;
    facts->is_data |= symbol_is_data(symbol);
}

static void add_use(TableBuilder *builder, Pair pair, const Symbol *symbol, bool is_prebuilt)
{
    Facts *facts = &builder->facts[pair.from];
    bool may_be_lost = symbol->binding == BINDING_WEAK && builder->boundary == BOUNDARY_MARKED;
    Pairs *users = may_be_lost ? &builder->weak_users : &builder->users;
    vec_push(builder->arena, users, pair);
    facts->plain_prebuilt_use |= is_prebuilt && !(symbol->flags & SYMBOL_DLLIMPORT);
    facts->hidden_for_good |= is_prebuilt && (symbol->flags & SYMBOL_INTERNAL);
}

// A .def file can export any function from a DLL, but data needs dllimport where it is used.
// Elsewhere one hidden copy hides the rest, should they meet.
static bool is_listed(const PlanRequest *request)
{
    return format_rules(request->format)->has_def_files && (request->exported || !request->library);
}

static const char *why_confined(const PlanRequest *request, const Facts *facts, bool exported)
{
    const PlatformRules *rules = format_rules(request->format);
    if (facts->on_device)
        return "which is GPU code";
    if (facts->hidden_for_good && !is_listed(request))
        return "which no other image can reach";
    if (rules->needs_dllimport && facts->is_data && facts->plain_prebuilt_use)
        return "which is data, without dllimport";
    if (facts->is_thread_data && !rules->exports_thread_data)
        return "which is thread-local";
    if (facts->is_scripted_local)
        return "which the version script makes local";
    // A name that the merged library exports already clashes there, so the split changes nothing.
    const Node *rival = map_get(&request->rivals, facts->name);
    if (rival && (rival->is_archive || !exported || request->is_symbolic))
        return "a name that another library or a program has too";
    return NULL;
}

static Linked judge(const PlanRequest *request, const Facts *facts)
{
    bool is_copied = facts->weak && facts->weak + facts->strong > 1;
    bool exported = facts->visible && !facts->on_device;
    if (request->exported)
        exported =
            map_get(request->exported, facts->name) || (exported && is_copied && facts->is_data);
    exported &= !facts->is_scripted_local;
    if (request->boundary == BOUNDARY_AUTOMATIC)
        return (Linked){.name = facts->name,
                        .exported = exported,
                        .crosses_free = format_rules(request->format)->has_def_files};
    return (Linked){
        .name = facts->name,
        .exported = exported,
        .needs_macro = facts->hidden && !is_listed(request),
        .is_unified = !facts->hidden && !facts->is_scripted_local && !request->is_symbolic &&
                      format_rules(request->format)->unifies_data,
        .is_cache = !facts->has_live_copy,
        .is_state = is_copied && facts->writable && !facts->is_synthetic,
        .confined = why_confined(request, facts, exported),
    };
}

SymbolTable symbol_table_build(Arena *arena, const PlanRequest *request)
{
    Arena scratch = {0};
    SymbolTable table = {.merged =
                             request->merged ? request->merged : link_members(arena, request)};
    const Node *merged = table.merged->nodes.items[0];
    uint32_t count = (uint32_t)merged->definitions.count;
    TableBuilder builder = {&scratch, request->boundary,
                            .facts = NEW_ARRAY(&scratch, Facts, count)};
    EACH_REF (mention, merged->mentions) {
        Use use = mention->use;
        Pair pair = {mention->definition->position, (uint32_t)use.unit->position};
        (use.symbol->flags & SYMBOL_DEFINED ? add_definition : add_use)(
            &builder, pair, use.symbol, request->members.items[pair.to].prebuilt);
    }

    vec_reserve(arena, &table.symbols, count);
    Pairs winners = {0};
    for (uint32_t i = 0; i < count; i++) {
        const Definition *definition = merged->definitions.items[i];
        builder.facts[i].is_scripted_local =
            request->version_script && !definition->symbol->version &&
            version_script_hides(request->version_script, definition->name->text);
        vec_push(arena, &table.symbols, judge(request, &builder.facts[i]));
        vec_last(table.symbols).winner = (uint32_t)definition->unit->position;
        vec_push(&scratch, &winners, (Pair){i, vec_last(table.symbols).winner});
    }
    Pairs *providers = &builder.strong_definers;
    EACH (definer, builder.definers)
        if (!builder.facts[definer.from].strong)
            vec_push(&scratch, providers, definer);
    table.definers = lists_from_pairs(arena, count, builder.definers);
    table.exporters = request->boundary == BOUNDARY_AUTOMATIC
                          ? lists_from_pairs(arena, count, winners)
                          : table.definers;
    table.providers = lists_from_pairs(arena, count, *providers);
    table.users = lists_from_pairs(arena, count, builder.users);
    table.weak_users = lists_from_pairs(arena, count, builder.weak_users);
    arena_free(&scratch);
    return table;
}
