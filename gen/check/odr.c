// A linker keeps the first copy of each inline function, and a loader the first that is exported.
// Neither looks to see whether the copies are the same.
#include "base/path.h"
#include "base/process.h"
#include "check/advice.h"
#include "check/checker.h"
#include "check/flag_difference.h"
#include "check/hazard.h"
#include "check/second_look.h"
#include "model/compile_line.h"

enum { MOST_PLACED = 20 };

typedef struct {
    const Node *node;
    const Unit *unit;
    const Symbol *symbol;
} InlineCopy;

typedef struct {
    const Checker *checker;
    const CodeGeneration *generations; // by Compile.index
    Map macros;                        // by `CodeGeneration.flags`: what the compiler predefines
    SecondLook *look;
    size_t placed;
} OdrJudge;

// Weak defaults are meant to differ.
static bool is_inline(const Symbol *symbol)
{
    return symbol->fingerprint && !(symbol->flags & SYMBOL_DECLARED_WEAK);
}

// A specialisation is meant to replace its template's code, as is a program's `operator new`.
static bool is_out_of_line(const Symbol *symbol)
{
    return symbol->binding == BINDING_STRONG && symbol->kind == SYMBOL_FUNCTION &&
           !cxx_name_is_instance(symbol->name) && !cxx_name_is_replaceable(symbol->name) &&
           !hazard_is_reserved(symbol->name);
}

// An instance has many names in it, of which one source may define a namesake by chance.
static bool is_in_doubt(const OdrJudge *judge, InlineCopy a, InlineCopy b)
{
    const Fingerprint *first = a.symbol->fingerprint, *second = b.symbol->fingerprint;
    const char *name = a.symbol->name;
    if ((first->origin && second->origin) ||
        (first->bytes == second->bytes && first->references == second->references))
        return false;
    bool in_a = second_look_is_local(judge->look, a.unit, name),
         in_b = second_look_is_local(judge->look, b.unit, name);
    return cxx_name_is_instance(name) ? in_a && in_b : in_a || in_b;
}

static bool differ(const OdrJudge *judge, InlineCopy a, InlineCopy b)
{
    Likeness likeness = likeness_of_units(judge->generations, a.unit, b.unit);
    if (hazard_copies_differ(a.symbol, b.symbol, likeness))
        return true;
    if (!is_in_doubt(judge, a, b))
        return false;
    const Symbol *first = second_look_symbol(judge->look, a.unit, a.symbol->name),
                 *second = second_look_symbol(judge->look, b.unit, b.symbol->name);
    return first && second &&
           hazard_copies_differ(first, second,
                                likeness == BUILT_ALIKE ? BUILT_UNOPTIMISED : likeness);
}

static const struct {
    const char *name, *macro;
} EXTENSIONS[] = {
    [EXTENSION_SSSE3] = {"SSSE3", "__SSSE3__"},
    [EXTENSION_AVX] = {"AVX", "__AVX__"},
    [EXTENSION_AVX2] = {"AVX2", "__AVX2__"},
    [EXTENSION_AVX512] = {"AVX-512", "__AVX512F__"},
    [EXTENSION_SVE] = {"SVE", "__ARM_FEATURE_SVE "},
};

// Only the compiler knows what `-march` brings. One that does not answer is taken to allow it.
static bool allows(OdrJudge *judge, const Compile *compile, Extension extension)
{
    Arena *arena = judge->checker->arena;
    void **macros = map_slot(arena, &judge->macros, judge->generations[compile->index].flags);
    if (!*macros) {
        Strings query = {0};
        vec_append(arena, &query, compile->compiler);
        compile_add_machine_flags(arena, &query, compile->flags, CHOOSES_INSTRUCTIONS);
        vec_append(arena, &query, STRINGS("-dM", "-E", "-x", "c", "-"));
        const char *answer = process_output(arena, query, NULL);
        *macros = (void *)(answer ? answer : "");
    }
    return !*(const char *)*macros || strstr(*macros, EXTENSIONS[extension].macro);
}

// NULL if the finding has been worded already.
static Finding *report(const OdrJudge *judge, InlineCopy winner, InlineCopy loser)
{
    const Checker *checker = judge->checker;
    const Definition *definition =
        graph_definition(graph_find(checker->graph, winner.symbol->name), winner.node);
    if (!definition || definition->symbol->binding != winner.symbol->binding)
        return NULL;
    Finding *finding = findings_add_about(checker->findings, CODE_ODR_VIOLATION, definition);
    finding_add_user(checker->findings, finding, loser.node->name, loser.unit->label);
    finding->cause = text_format(checker->arena, "%s\n%s", winner.unit->label, loser.unit->label);
    if (units_are_in_two_parts(winner.unit, loser.unit))
        finding->level = LEVEL_ERROR;
    return finding->message ? NULL : finding;
}

static Place origin_of(const OdrJudge *judge, InlineCopy copy)
{
    return second_look_origin(judge->look, copy.unit, copy.symbol->name);
}

static uint32_t hashed_origin(InlineCopy copy)
{
    return copy.symbol->fingerprint ? copy.symbol->fingerprint->origin : 0;
}

// One header may be reached by several paths.
static bool are_two_places(Place a, Place b)
{
    return a.file && b.file &&
           (a.line != b.line || !text_equal(path_base(a.file), path_base(b.file)));
}

static void report_difference(OdrJudge *judge, InlineCopy winner, InlineCopy loser)
{
    const Checker *checker = judge->checker;
    Arena *arena = checker->arena;
    Finding *finding = report(judge, winner, loser);
    if (!finding)
        return;
    finding->message = text_format(arena, "%s and %s have different definitions of %s",
                                   winner.unit->label, loser.unit->label, finding->name);
    if (nodes_are_siblings(winner.node, loser.node))
        finding_note(checker->findings, finding,
                     "when the library is merged, one of them serves both");
    else if (winner.node == loser.node)
        finding_note(checker->findings, finding, "in %s, the first serves both", winner.node->name);
    else
        finding_note(checker->findings, finding,
                     "%s and %s both export it, so one of them serves both", winner.node->name,
                     loser.node->name);
    uint32_t first = hashed_origin(winner), second = hashed_origin(loser);
    if (!(first && first == second) && judge->placed++ < MOST_PLACED) {
        Place a = origin_of(judge, winner), b = origin_of(judge, loser);
        if (are_two_places(a, b))
            finding_note(checker->findings, finding, "they are at %s:%u and %s:%u", a.file, a.line,
                         b.file, b.line);
    }
    const char *defines = flag_difference_describe(arena, winner.unit, loser.unit);
    if (defines && first == second)
        finding_note(checker->findings, finding, "%s", defines);
    finding->help =
        first && first == second
            ? "compile both with the same macros, or move the definition into a source file"
            : "rename one, or put it and its class in an unnamed namespace";
}

static void report_extension(const OdrJudge *judge, InlineCopy winner, InlineCopy loser)
{
    Arena *arena = judge->checker->arena;
    Finding *finding = report(judge, winner, loser);
    if (!finding)
        return;
    const char *extension = EXTENSIONS[winner.symbol->fingerprint->extension].name;
    finding->message = text_format(
        arena, "%s is compiled with %s in %s, and that copy will serve %s, which is built without",
        finding->name, extension, winner.unit->label, loser.unit->label);
    finding->help = text_format(
        arena, "make it `static`, or give %s a namespace of its own for it, or link %s first",
        winner.unit->label, loser.unit->label);
}

static bool needs_more(OdrJudge *judge, InlineCopy winner, InlineCopy loser)
{
    Extension extension = winner.symbol->fingerprint->extension;
    return extension > loser.symbol->fingerprint->extension && unit_compile(loser.unit) &&
           !allows(judge, unit_compile(loser.unit), extension);
}

// One header may give both, if a macro leaves out the `inline`.
static void compare_with_out_of_line(OdrJudge *judge, const Definition *strong, InlineCopy copy)
{
    InlineCopy winner = {strong->node, strong->unit, strong->symbol};
    if (is_out_of_line(strong->symbol) &&
        are_two_places(origin_of(judge, winner), origin_of(judge, copy)))
        report_difference(judge, winner, copy);
}

static void check_image(OdrJudge *judge, const Node *node)
{
    Arena scratch = {0};
    Map winners = {0};
    EACH (unit, node->units) {
        EACH_REF (symbol, unit->object->symbols) {
            if (!is_inline(symbol))
                continue;
            InlineCopy copy = {node, unit, symbol};
            InlineCopy **winner = (InlineCopy **)map_slot(&scratch, &winners, symbol->name);
            if (!*winner)
                *(*winner = NEW(&scratch, InlineCopy)) = copy;
            else if (differ(judge, **winner, copy))
                report_difference(judge, **winner, copy);
            else if (needs_more(judge, **winner, copy))
                report_extension(judge, **winner, copy);
        }
    }
    EACH (definition, node->definitions) {
        const InlineCopy *copy = winners.count && definition->symbol->binding == BINDING_STRONG
                                     ? map_get(&winners, definition->name->text)
                                     : NULL;
        if (copy)
            compare_with_out_of_line(judge, definition, *copy);
    }
    arena_free(&scratch);
}

static void compare_images(OdrJudge *judge, const Definition *first, const Definition *second)
{
    const Checker *checker = judge->checker;
    const Graph *graph = checker->graph;
    bool is_unified =
        first->exposure == EXPORTED && second->exposure == EXPORTED &&
        (definition_is_interposable(graph, first) || definition_is_interposable(graph, second)) &&
        nodes_load_together(checker->reach, first->node, second->node);
    InlineCopy a = {first->node, first->unit, first->symbol},
               b = {second->node, second->unit, second->symbol};
    bool are_inline = is_inline(a.symbol) && is_inline(b.symbol);
    // Between parts, check_overrides judges a definition that is not inline.
    if (nodes_are_siblings(a.node, b.node) ? !are_inline : !is_unified)
        return;
    if (!are_inline)
        compare_with_out_of_line(judge, is_inline(a.symbol) ? second : first,
                                 is_inline(a.symbol) ? a : b);
    else if (differ(judge, a, b))
        report_difference(judge, a, b);
    else if (is_unified && needs_more(judge, a, b) &&
             node_is_searched_before(graph, a.node, b.node))
        report_extension(judge, a, b);
    else if (is_unified && needs_more(judge, b, a) &&
             node_is_searched_before(graph, b.node, a.node))
        report_extension(judge, b, a);
}

// Compares a library's copies with those of the images before it in each name's list, which runs
// from dependents to dependencies. So a library that nothing links has none to compare.
static void check_library(OdrJudge *judge, const Node *library)
{
    bool is_split = library->image->target->images.count > 1;
    const Reach *reach = judge->checker->reach;
    RootSet roots = reach->declared[library->index];
    if (!is_split && roots_pick(reach, roots, roots, reach->programs) == library->image->target)
        return;
    EACH (definition, library->definitions) {
        if (!is_split && definition->exposure != EXPORTED)
            continue;
        for (const Definition *other = definition->name->definitions; other != definition;
             other = other->next)
            if ((is_inline(definition->symbol) || is_inline(other->symbol)) &&
                node_is_linked(other->node))
                compare_images(judge, definition, other);
    }
}

void check_one_definition(const Checker *checker)
{
    OdrJudge judge = {checker,
                      .generations = likeness_describe(checker->arena, checker->graph->model),
                      .look = second_look_open(checker)};
    EACH (node, checker->graph->nodes) {
        if (!node->is_archive && node->units.count > 1)
            check_image(&judge, node);
        if (node_is_shared(node))
            check_library(&judge, node);
    }
}
