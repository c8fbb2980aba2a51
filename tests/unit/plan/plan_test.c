// Plans for random libraries, judged by code that shares nothing with the planner.
#include "plan/plan.h"

#include "../unit.h"

enum { MOST_MEMBERS = 60, MOST_SYMBOLS = 150, MOST_PARTS = MOST_MEMBERS };

typedef struct {
    size_t definer;
    bool hidden;
    uint64_t users; // a bit for each member
} Fact;

typedef struct {
    size_t count;
    uint64_t sizes[MOST_MEMBERS], total;
    VEC(Fact) facts;
    PlanRequest request;
} Library;

static void add_symbol(Arena *arena, Object *object, size_t number, unsigned flags)
{
    vec_push(arena, &object->symbols,
             (Symbol){.name = text_format(arena, "s%zu", number),
                      .kind = SYMBOL_FUNCTION,
                      .flags = flags});
}

static void add_member(Arena *arena, PlanRequest *request, Object *object)
{
    const char *name = text_format(arena, "m%zu.o", request->members.count);
    vec_push(arena, &request->members, (Member){name, name, name, object, .prebuilt = true});
}

// References mostly run one way through a shuffled order, so that cycles are neither rare nor all.
static Library random_library(Fixture *fixture, size_t count, size_t symbols)
{
    Arena *arena = &fixture->arena;
    Library library = {.count = count};
    Object *objects = NEW_ARRAY(arena, Object, count);
    size_t rank[MOST_MEMBERS];
    for (size_t i = 0; i < count; i++) {
        rank[i] = random_below(fixture, 1000);
        library.total += library.sizes[i] = objects[i].sizes[SECTION_CODE] =
            1 + random_below(fixture, 100);
        add_member(arena, &library.request, &objects[i]);
    }
    for (size_t number = 0; number < symbols; number++) {
        Fact fact = {random_below(fixture, count), !random_below(fixture, 25), 0};
        add_symbol(arena, &objects[fact.definer], number,
                   SYMBOL_DEFINED | (fact.hidden ? 0 : SYMBOL_EXPORTED));
        for (size_t uses = random_below(fixture, 4); uses; uses--) {
            size_t user = random_below(fixture, count);
            if (user == fact.definer || fact.users >> user & 1 ||
                (rank[user] < rank[fact.definer] && random_below(fixture, 30)))
                continue;
            fact.users |= (uint64_t)1 << user;
            add_symbol(arena, &objects[user], number, 0);
        }
        vec_push(arena, &library.facts, fact);
    }
    return library;
}

// The symbols that the split cuts, or -1 if it breaks a rule. Parts may use only earlier ones.
static int judge(const Library *library, const size_t *part_of, size_t part_count)
{
    uint64_t sizes[MOST_PARTS] = {0}, exports[MOST_PARTS] = {0}, members[MOST_PARTS] = {0};
    const PlanRequest *request = &library->request;
    for (size_t i = 0; i < library->count; i++) {
        sizes[part_of[i]] += library->sizes[i];
        members[part_of[i]] |= (uint64_t)1 << i;
        for (size_t j = 0; j < i && request->members.items[i].pin; j++)
            if (request->members.items[j].pin && part_of[i] == part_of[j])
                return -1;
    }
    int cut = 0;
    EACH (fact, library->facts) {
        size_t home = part_of[fact.definer];
        bool is_cut = fact.users & ~members[home];
        for (size_t part = 0; part < home; part++)
            if (fact.users & members[part])
                return -1;
        if (is_cut && fact.hidden)
            return -1;
        exports[home] += !fact.hidden;
        cut += is_cut;
    }
    for (size_t part = 0; part < part_count; part++)
        if (!members[part] || sizes[part] > request->limits.size ||
            (request->limits.exports && exports[part] > request->limits.exports))
            return -1;
    return cut;
}

static int exhaustive_search(const Library *library, size_t part_count)
{
    size_t part_of[MOST_MEMBERS] = {0};
    for (int best = -1;;) {
        int cut = judge(library, part_of, part_count);
        if (cut >= 0 && (best < 0 || cut < best))
            best = cut;
        size_t digit = 0;
        while (digit < library->count && ++part_of[digit] == part_count)
            part_of[digit++] = 0;
        if (digit == library->count)
            return best;
    }
}

static void assert_deps(const Library *library, const Plan *plan, const size_t *part_of)
{
    for (size_t user = 0; user < plan->parts.count; user++) {
        bool needs[MOST_PARTS] = {0};
        EACH (fact, library->facts)
            EACH (member, plan->parts.items[user].members)
                needs[part_of[fact.definer]] |= fact.users >> member & 1;
        for (size_t used = 0; used < plan->parts.count; used++)
            assert_int_equal(
                strings_contain(plan->parts.items[user].deps, plan->parts.items[used].name),
                needs[used] && used != user);
    }
}

static void assert_sound(const Library *library, const Plan *plan)
{
    size_t part_of[MOST_MEMBERS] = {0}, placed = 0;
    uint64_t seen = 0;
    for (size_t part = 0; part < plan->parts.count; part++) {
        EACH (member, plan->parts.items[part].members) {
            const char *pin = library->request.members.items[member].pin;
            if (pin)
                assert_string_equal(plan->parts.items[part].name, pin);
            part_of[member] = part;
            seen |= (uint64_t)1 << member;
            placed++;
        }
    }
    assert_int_equal(placed, library->count);
    assert_int_equal(seen, ((uint64_t)1 << library->count) - 1);
    assert_int_equal(judge(library, part_of, plan->parts.count), plan->cut_symbols);
    assert_deps(library, plan, part_of);
}

static Library small_library(Fixture *fixture)
{
    Library library =
        random_library(fixture, 4 + random_below(fixture, 5), 4 + random_below(fixture, 16));
    library.request.limits.size = library.total * (30 + random_below(fixture, 45)) / 100;
    if (!random_below(fixture, 3))
        library.request.limits.exports = library.facts.count / 2;
    if (!random_below(fixture, 4)) {
        library.request.members.items[0].pin = "first";
        library.request.members.items[1].pin = "second";
    }
    library.request.threads = 1;
    return library;
}

TEST(small_plans_cut_as_little_as_exhaustive_search)
{
    size_t fitted = 0, trials = 150;
    for (size_t trial = 0; trial < trials; trial++) {
        Library library = small_library(fixture);
        library.request.part_count = 2 + (uint32_t)random_below(fixture, 3);
        Plan plan = plan_make(arena, &library.request);
        int best = exhaustive_search(&library, library.request.part_count);
        assert_int_equal(plan.outcome == PLAN_FITS, best >= 0);
        if (best < 0)
            continue;
        assert_sound(&library, &plan);
        assert_int_equal(plan.parts.count, library.request.part_count);
        assert_int_equal(plan.cut_symbols, best);
        fitted++;
    }
    assert_in_range(fitted, trials / 4, trials * 3 / 4);
}

TEST(small_plans_have_as_few_parts_as_can_fit)
{
    size_t fitted = 0;
    for (size_t trial = 0; trial < 60; trial++) {
        Library library = small_library(fixture);
        Plan plan = plan_make(arena, &library.request);
        if (plan.outcome != PLAN_FITS)
            continue;
        assert_sound(&library, &plan);
        assert_int_equal(exhaustive_search(&library, plan.parts.count - 1), -1);
        fitted++;
    }
    assert_true(fitted >= 20);
}

TEST(larger_plans_are_sound_and_the_same_on_any_number_of_threads)
{
    size_t fitted = 0;
    for (size_t trial = 0; trial < 6; trial++) {
        Library library = random_library(fixture, MOST_MEMBERS, MOST_SYMBOLS);
        library.request.limits = (Budget){library.total / 2, MOST_SYMBOLS * 2 / 5};
        library.request.threads = 1;
        Plan plan = plan_make(arena, &library.request);
        library.request.threads = 3;
        Plan again = plan_make(arena, &library.request);
        assert_int_equal(plan.parts.count, again.parts.count);
        for (size_t i = 0; i < plan.parts.count; i++) {
            Numbers first = plan.parts.items[i].members, second = again.parts.items[i].members;
            assert_int_equal(first.count, second.count);
            assert_memory_equal(first.items, second.items, first.count * sizeof *first.items);
        }
        if (plan.outcome == PLAN_FITS) {
            assert_sound(&library, &plan);
            fitted++;
        }
    }
    assert_true(fitted >= 3);
}

enum { PLANTED_FILES = 2400, PLANTED_PARTS = 4, HUBS = 4, WINDOW = 60, CROSSINGS = 60 };

// Subsystems in which each file uses some of the files just before it, with a few references down
// to earlier subsystems, and hubs that all use. Returns the cut that keeps them whole and in order.
static size_t plant(Fixture *fixture, size_t subsystems, PlanRequest *request)
{
    Arena *arena = &fixture->arena;
    Object *objects = NEW_ARRAY(arena, Object, PLANTED_FILES);
    size_t each = PLANTED_FILES / subsystems, per_part = PLANTED_FILES / PLANTED_PARTS, cut = HUBS;
    for (size_t file = 0; file < PLANTED_FILES; file++) {
        size_t before = file % each < WINDOW ? file % each : WINDOW;
        objects[file].sizes[SECTION_CODE] = 1;
        add_symbol(arena, &objects[file], file, SYMBOL_DEFINED | SYMBOL_EXPORTED);
        if (file < HUBS)
            continue;
        add_symbol(arena, &objects[file], random_below(fixture, HUBS), 0);
        for (int uses = 0; uses < 6 && before; uses++)
            add_symbol(arena, &objects[file], file - 1 - random_below(fixture, before), 0);
    }
    for (size_t symbol = PLANTED_FILES; symbol < PLANTED_FILES + CROSSINGS; symbol++) {
        size_t user = each + random_below(fixture, PLANTED_FILES - each);
        size_t definer = random_below(fixture, user - user % each);
        add_symbol(arena, &objects[definer], symbol, SYMBOL_DEFINED | SYMBOL_EXPORTED);
        add_symbol(arena, &objects[user], symbol, 0);
        cut += user / per_part != definer / per_part;
    }
    for (size_t i = 0; i < PLANTED_FILES; i++) // by a prime stride, so that the order is no help
        add_member(arena, request, &objects[i * 997 % PLANTED_FILES]);
    return cut;
}

TEST(a_planted_split_is_found)
{
    for (size_t subsystems = PLANTED_PARTS; subsystems <= 8; subsystems *= 2) {
        PlanRequest request = {.part_count = PLANTED_PARTS,
                               .limits.size = PLANTED_FILES * 28 / 100};
        size_t planted = plant(fixture, subsystems, &request);
        Plan plan = plan_make(arena, &request);
        assert_int_equal(plan.outcome, PLAN_FITS);
        assert_in_range(plan.cut_symbols, HUBS, planted);
    }
}

static void remove_reference(Library *library, const MemberUse *reference)
{
    Object *object = (Object *)library->request.members.items[reference->user].object;
    EACH_REF (symbol, object->symbols)
        if (text_equal(symbol->name, reference->symbol))
            symbol->name = "elsewhere";
}

TEST(removing_the_references_of_a_refusal_leads_to_a_plan)
{
    size_t refused = 0;
    for (size_t trial = 0; trial < 20; trial++) {
        Library library = random_library(fixture, 20, MOST_SYMBOLS);
        library.request.limits.size = library.total / 3;
        library.request.threads = 1;
        Plan plan = plan_make(arena, &library.request);
        // A second group may be too large as well, but no third: each holds over a third.
        for (int groups = 0; groups < 2 && plan.outcome == PLAN_GROUP_TOO_LARGE; groups++) {
            assert_true(plan.group_size > library.request.limits.size);
            EACH_REF (reference, plan.breakers)
                remove_reference(&library, reference);
            plan = plan_make(arena, &library.request);
            refused++;
        }
        assert_int_equal(plan.outcome, PLAN_FITS);
    }
    assert_true(refused >= 10);
}

int main(void)
{
    return RUN_CASES(CASE(small_plans_cut_as_little_as_exhaustive_search),
                     CASE(small_plans_have_as_few_parts_as_can_fit),
                     CASE(larger_plans_are_sound_and_the_same_on_any_number_of_threads),
                     CASE(a_planted_split_is_found),
                     CASE(removing_the_references_of_a_refusal_leads_to_a_plan));
}
