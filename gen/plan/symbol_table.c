#include "plan/symbol_table.h"

// What the definitions and uses of one name have in common.
typedef struct {
    uint32_t number;
    uint32_t strong, weak; // counts of definitions
    bool visible, hidden, hidden_for_good, writable, on_device;
    bool is_data, is_synthetic, plain_prebuilt_use;
    const char *name;
} Facts;

typedef struct {
    Arena *arena;
    const PlanRequest *request;
    Map names[2]; // of the host, and of the GPU
    VEC(Facts *) facts;
    Pairs definers, strong_definers, users, weak_users;
} Builder;

static void add_definition(Builder *builder, uint32_t member, const Symbol *symbol)
{
    bool on_device = symbol->flags & SYMBOL_DEVICE, visible = symbol->flags & SYMBOL_EXPORTED;
    Facts **slot = (Facts **)map_slot(builder->arena, &builder->names[on_device], symbol->name);
    if (!*slot) {
        *slot = NEW(builder->arena, Facts);
        **slot =
            (Facts){(uint32_t)builder->facts.count, .on_device = on_device, .name = symbol->name};
        vec_push(builder->arena, &builder->facts, *slot);
    }
    Facts *facts = *slot;
    vec_push(builder->arena, &builder->definers, (Pair){facts->number, member});
    if (symbol->binding == BINDING_STRONG) {
        vec_push(builder->arena, &builder->strong_definers, (Pair){facts->number, member});
        facts->strong++;
    } else {
        facts->weak++;
    }
    facts->visible |= visible;
    facts->hidden |= !visible;
    facts->hidden_for_good |= !visible && builder->request->members.items[member].prebuilt;
    facts->writable |= (symbol->flags & SYMBOL_WRITABLE) != 0;
    facts->is_synthetic |= (symbol->flags & SYMBOL_SYNTHETIC) != 0;
    facts->is_data |= symbol->kind == SYMBOL_DATA || symbol->kind == SYMBOL_THREAD_DATA;
}

static void add_use(Builder *builder, uint32_t member, const Symbol *symbol)
{
    Facts *facts = map_get(&builder->names[(symbol->flags & SYMBOL_DEVICE) != 0], symbol->name);
    if (!facts)
        return;
    Pairs *users = symbol->binding == BINDING_WEAK ? &builder->weak_users : &builder->users;
    vec_push(builder->arena, users, (Pair){facts->number, member});
    if (builder->request->members.items[member].prebuilt) {
        facts->plain_prebuilt_use |= !(symbol->flags & SYMBOL_DLLIMPORT);
        facts->hidden_for_good |= (symbol->flags & SYMBOL_INTERNAL) != 0;
    }
}

static void add_symbols(Builder *builder, bool defined)
{
    const Members *members = &builder->request->members;
    for (uint32_t member = 0; member < members->count; member++) {
        EACH_REF (symbol, members->items[member].object->symbols) {
            if (symbol->binding == BINDING_LOCAL || !(symbol->flags & SYMBOL_DEFINED) == defined)
                continue;
            (defined ? add_definition : add_use)(builder, member, symbol);
        }
    }
}

static Linked judge(const PlanRequest *request, const Facts *facts)
{
    // A .def file can export any function from a DLL, but data needs dllimport where it is used.
    // Elsewhere one hidden copy hides the rest, should they meet.
    bool is_coff = request->format == FORMAT_COFF;
    bool is_listed = is_coff && (request->exported || !request->library);
    bool is_copied = facts->weak && facts->weak + facts->strong > 1;
    bool confined = facts->on_device || (facts->hidden_for_good && !is_listed) ||
                    (is_coff && facts->is_data && facts->plain_prebuilt_use);
    bool exported = facts->visible && !facts->on_device;
    if (request->exported)
        exported =
            map_get(request->exported, facts->name) || (exported && is_copied && facts->is_data);
    return (Linked){
        .name = facts->name,
        .exported = exported,
        .needs_macro = facts->hidden && !is_listed,
        .confined = confined,
        .tied = is_copied && !facts->is_synthetic && (facts->writable || facts->strong),
        .unified = !facts->hidden && !is_coff && !facts->strong,
    };
}

SymbolTable symbol_table_build(Arena *arena, const PlanRequest *request)
{
    Arena scratch = {0};
    Builder builder = {.arena = &scratch, .request = request};
    add_symbols(&builder, true);
    add_symbols(&builder, false);

    SymbolTable table = {0};
    vec_reserve(arena, &table.symbols, builder.facts.count);
    EACH (facts, builder.facts)
        vec_push(arena, &table.symbols, judge(request, facts));
    Pairs *providers = &builder.strong_definers;
    EACH (definer, builder.definers)
        if (!builder.facts.items[definer.from]->strong)
            vec_push(&scratch, providers, definer);

    uint32_t count = (uint32_t)builder.facts.count;
    table.definers = lists_from_pairs(arena, count, builder.definers);
    table.providers = lists_from_pairs(arena, count, *providers);
    table.users = lists_from_pairs(arena, count, builder.users);
    table.weak_users = lists_from_pairs(arena, count, builder.weak_users);
    arena_free(&scratch);
    return table;
}
