#include "plan/start_order.h"

#include "check/startup.h"

typedef struct {
    Arena *arena, *scratch;
    MemberUses *bonds;
    bool is_registry;  // of the variable at hand
    MemberUses orders; // each user must start after its provider
} Orderer;

static int compare_turns(const Initializer *a, const Initializer *b)
{
    if (a->priority != b->priority)
        return a->priority < b->priority ? -1 : 1;
    int order = (a->position > b->position) - (a->position < b->position);
    return a->is_reversed ? -order : order;
}

static int compare_initializers(const void *a, const void *b)
{
    return compare_turns(a, b);
}

static int compare_accesses(const void *a, const void *b)
{
    return compare_turns(((const Access *)a)->by, ((const Access *)b)->by);
}

static int compare_users(const void *a, const void *b)
{
    const MemberUse *first = a, *second = b;
    if (first->user != second->user)
        return first->user < second->user ? -1 : 1;
    if (first->provider != second->provider)
        return first->provider < second->provider ? -1 : 1;
    return strcmp(first->symbol, second->symbol);
}

static void keep_order(Orderer *orderer, const char *name, const Initializer *a,
                       const Initializer *b)
{
    bool is_first = compare_turns(a, b) < 0;
    if (a->position != b->position)
        vec_push(orderer->scratch, &orderer->orders,
                 (MemberUse){name, (uint32_t)(is_first ? b : a)->position,
                             (uint32_t)(is_first ? a : b)->position,
                             "whose initialisers must keep their order", orderer->is_registry});
}

// Readers may run in any order among themselves, between the same two writers.
static void order_accesses(Orderer *orderer, SharedVariable *variable)
{
    orderer->is_registry = variable->is_registry;
    vec_sort(&variable->accesses, compare_accesses);
    const Access *writer = NULL, *readers = variable->accesses.items;
    EACH_REF (access, variable->accesses) {
        if (writer)
            keep_order(orderer, variable->name, writer->by, access->by);
        if (!access->writes)
            continue;
        for (; readers < access; readers++)
            keep_order(orderer, variable->name, readers->by, access->by);
        writer = access;
        readers = access + 1;
    }
}

// Finalisers and destructors run in separate rounds, file by file, so no dependency orders them.
static void bind_accesses(Orderer *orderer, const SharedVariable *variable)
{
    const Access *writer = NULL;
    EACH_REF (access, variable->accesses)
        writer = access->writes ? access : writer;
    EACH (access, variable->accesses)
        if (writer && access.by->position != writer->by->position)
            vec_push(orderer->arena, orderer->bonds,
                     (MemberUse){variable->name, (uint32_t)access.by->position,
                                 (uint32_t)writer->by->position,
                                 "whose finalisers must keep their order", variable->is_registry});
}

// Two explicit priorities ask for an order, whatever the two functions do.
static void order_priorities(Orderer *orderer, Initializers all)
{
    Initializers ranked = {0};
    EACH (one, all)
        if (one.priority != PRIORITY_DEFAULT)
            vec_push(orderer->scratch, &ranked, one);
    vec_sort(&ranked, compare_initializers);
    for (size_t previous = 0, start = 0, i = 0; i < ranked.count; i++) {
        if (ranked.items[i].priority != ranked.items[start].priority) {
            previous = start;
            start = i;
        }
        for (size_t early = previous; early < start; early++)
            keep_order(orderer, "a priority", &ranked.items[early], &ranked.items[i]);
    }
}

// The references that are sure to make one part depend on another, if they cross.
static Lists sure_references(Arena *arena, const SymbolTable *table, uint32_t member_count)
{
    Pairs arcs = {0};
    for (uint32_t symbol = 0; symbol < table->symbols.count; symbol++)
        if (lists_get(&table->definers, symbol).count == 1)
            EACH (user, lists_get(&table->users, symbol))
                vec_push(arena, &arcs, (Pair){user, table->symbols.items[symbol].winner});
    return lists_from_arcs(arena, member_count, arcs);
}

static void bind_unordered(Orderer *orderer, const SymbolTable *table)
{
    Arena *scratch = orderer->scratch;
    uint32_t count = (uint32_t)table->merged->nodes.items[0]->units.count;
    Lists uses = sure_references(scratch, table, count);
    uint32_t *reached_from = numbers_filled(scratch, count, NONE);
    Numbers queue = {0};
    vec_sort(&orderer->orders, compare_users);
    EACH (order, orderer->orders) {
        if (!queue.count || queue.items[0] != order.user) {
            queue.count = 0;
            vec_push(scratch, &queue, order.user);
            for (size_t i = 0; i < queue.count; i++) {
                EACH (used, lists_get(&uses, queue.items[i])) {
                    if (reached_from[used] != order.user)
                        vec_push(scratch, &queue, used);
                    reached_from[used] = order.user;
                }
            }
        }
        if (reached_from[order.provider] != order.user)
            vec_push(orderer->arena, orderer->bonds, order);
    }
}

void start_order_bind(Arena *arena, const SymbolTable *table, MemberUses *bonds)
{
    Arena scratch = {0};
    Orderer orderer = {arena, &scratch, .bonds = bonds};
    Sharing sharing = startup_find_sharing(arena, table->merged);
    EACH (variable, sharing.at_start)
        order_accesses(&orderer, variable);
    EACH (variable, sharing.at_exit)
        bind_accesses(&orderer, variable);
    orderer.is_registry = false;
    EACH (dependence, sharing.startup.dependences)
        keep_order(&orderer, dependence.variable, dependence.writer, dependence.reader);
    order_priorities(&orderer, sharing.startup.initializers);
    if (orderer.orders.count)
        bind_unordered(&orderer, table);
    arena_free(&scratch);
}
