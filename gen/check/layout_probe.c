#include "check/layout_probe.h"

#include "check/debug_object.h"
#include "check/flag_difference.h"

enum { MOST_NESTING = 64 };

// A macro that a header tests, from a file that it does not include: a source, or `config.h`.
typedef struct {
    const char *name;
    const File *header, *definer;
} OutsideMacro;

struct LayoutProbes {
    Arena *arena;
    Survey *survey;
    Map macros; // those that not every source is given alike, to the Files whose types they shape
    VEC(OutsideMacro) outside_macros;
    Map includes; // by a source's path: the set of the paths that it includes
};

// Returns whether there is a flag that may change any type.
static bool find_uneven_macros(LayoutProbes *probes)
{
    Arena *arena = probes->arena;
    const Model *model = probes->survey->model;
    bool has_pervasive = false;
    const Compile *first_cxx = NULL;
    EACH (compile, model->compiles) {
        Strings flags = flag_difference(arena, model->compiles.items[0], compile);
        if (compile->language == LANGUAGE_CXX && !first_cxx)
            first_cxx = compile;
        else if (compile->language == LANGUAGE_CXX && first_cxx->index)
            vec_append(arena, &flags, flag_difference(arena, first_cxx, compile));
        EACH (flag, flags) {
            has_pervasive |= flag_changes_any_layout(flag);
            const char *macro = flag_macro(arena, flag);
            if (macro)
                map_put(arena, &probes->macros, macro, NEW(arena, Files));
        }
    }
    return has_pervasive;
}

// An #if on one macro defines another, which some #if tests in turn.
typedef struct {
    const char *from, *to;
} MacroChain;

typedef VEC(MacroChain) MacroChains;

static void add_chain(LayoutProbes *probes, MacroChains *chains, Map *known, MacroChain chain)
{
    Arena *arena = probes->arena;
    if (map_get(&probes->macros, chain.from) &&
        map_add(arena, known, text_format(arena, "%s %s", chain.from, chain.to))) {
        MAP_VALUE(arena, &probes->macros, chain.to, Files);
        vec_push(arena, chains, chain);
    }
}

// Adds the macros that depend on the uneven ones, at any depth.
static MacroChains follow_macros(LayoutProbes *probes)
{
    const Survey *survey = probes->survey;
    MacroChains chains = {0};
    Map known = {0};
    for (size_t count = 0; count < probes->macros.count;) {
        count = probes->macros.count;
        EACH (file, survey->files)
            EACH_REF (define, file->directives.defines)
                if (map_get(&survey->tested, define->name) &&
                    !map_get(&survey->marking, define->name))
                    for (const Condition *test = define->condition; test; test = test->previous)
                        EACH (word, test->words)
                            add_chain(probes, &chains, &known, (MacroChain){word, define->name});
    }
    return chains;
}

// A macro shapes all that those which depend on it do.
static void credit_chains(LayoutProbes *probes, MacroChains chains)
{
    for (size_t i = chains.count; i--;) {
        Files *from = map_get(&probes->macros, chains.items[i].from);
        const Files *to = map_get(&probes->macros, chains.items[i].to);
        EACH (header, *to)
            if (!vec_any(*from, known, known == header))
                vec_push(probes->arena, from, header);
    }
}

// The reader's place in a header, as far as it says whether a word may shape a type.
typedef struct {
    bool in_record[MOST_NESTING]; // by depth of braces
    size_t depth;
    bool opens_record, is_alias; // of the statement so far
    bool in_head;                // only words have come since `class`
    size_t attribute_depth;      // of parentheses, as in `class alignas(8) Tape`
} RecordContext;

static bool is_in_record(const RecordContext *context)
{
    return context->depth < MOST_NESTING && context->in_record[context->depth];
}

static void advance(RecordContext *context, Token token)
{
    if (context->attribute_depth || (context->in_head && token_is(token, "("))) {
        context->attribute_depth += token_is(token, "(");
        context->attribute_depth -= token_is(token, ")");
        return;
    }
    bool is_key = token_is(token, "struct") || token_is(token, "class") || token_is(token, "union");
    context->in_head = is_key || (context->in_head && token.kind == TOKEN_WORD);
    context->opens_record |= is_key;
    context->is_alias |= token_is(token, "typedef") || token_is(token, "using");
    if (token_is(token, "{") && ++context->depth < MOST_NESTING)
        context->in_record[context->depth] = context->opens_record;
    context->depth -= token_is(token, "}") && context->depth;
    context->opens_record &= !token_is_sign(token, "{};)");
    context->is_alias &= !token_is(token, ";");
}

// As `#define REAL double`, or `#define OWNER long owner;`.
static bool spells_type(const Define *define)
{
    Strings types = STRINGS("char", "short", "int", "long", "float", "double", "bool", "unsigned");
    Strings not_in_members = STRINGS("do", "if", "extern", "namespace");
    if (define->has_semicolon)
        return !vec_any(define->words, word, strings_contain(not_in_members, word));
    return !define->has_parameters &&
           vec_any(define->words, word, strings_contain(types, word) || text_ends(word, "_t"));
}

static bool defines_type(const File *header, const Condition *condition)
{
    EACH_REF (define, header->directives.defines)
        if (condition->start <= define->end && define->end <= condition->end && spells_type(define))
            return true;
    return false;
}

// Whether a branch of a conditional declares a type, sets the packing, or defines a number.
static bool chooses_type(Lexer lexer, const Condition *condition)
{
    lexer = (Lexer){.text = lexer.text, .size = condition->end, .at = condition->start};
    RecordContext context = {0};
    Token before[2] = {0};
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        bool defines_number =
            token_is(before[0], "define") && token.kind == TOKEN_LITERAL && token.in_directive;
        if (!token.in_directive)
            advance(&context, token);
        if (context.is_alias || is_in_record(&context) || defines_number ||
            token_is(token, "pack") || token_is(token, "enum"))
            return true;
        before[0] = before[1];
        before[1] = token;
    }
    return false;
}

static void note_header(LayoutProbes *probes, const char *word, File *header)
{
    Files *shaped = map_get(&probes->macros, word);
    if (shaped && !(shaped->count && vec_last(*shaped) == header))
        vec_push(probes->arena, shaped, header);
}

// Returns whether the header uses any of the macros.
static bool scan_header(LayoutProbes *probes, File *header)
{
    Arena scratch = {0};
    Lexer lexer = lexer_open(&scratch, header->path);
    bool is_shaped = false;
    EACH (condition, header->directives.conditions) {
        EACH (word, condition->words) {
            if (map_get(&probes->macros, word) &&
                (defines_type(header, condition) || chooses_type(lexer, condition))) {
                note_header(probes, word, header);
                is_shaped = true;
            }
        }
    }
    RecordContext context = {0};
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        if (!token.in_directive)
            advance(&context, token);
        bool may_shape = token.kind == TOKEN_WORD && (context.is_alias || is_in_record(&context));
        const char *word = may_shape ? token_copy(&scratch, token) : "";
        if (map_get(&probes->macros, word) && !map_get(&probes->survey->marking, word)) {
            note_header(probes, word, header);
            is_shaped = true;
        }
    }
    arena_free(&scratch);
    return is_shaped;
}

static void find_outside_macros(LayoutProbes *probes, File *header)
{
    Arena scratch = {0};
    Files included = {0};
    EACH (condition, header->directives.conditions) {
        EACH (word, condition->words) {
            const Files *definers = map_get(&probes->survey->defined, word);
            for (size_t i = 0; definers && i < definers->count; i++) {
                File *definer = definers->items[i];
                if (definer != header && !included.count)
                    included = survey_closure(&scratch, probes->survey, header);
                if (definer == header || vec_any(included, file, file == definer))
                    continue;
                MAP_VALUE(probes->arena, &probes->macros, word, Files);
                vec_push(probes->arena, &probes->outside_macros,
                         (OutsideMacro){word, header, definer});
            }
        }
    }
    arena_free(&scratch);
}

static bool shapes_a_type(const LayoutProbes *probes, OutsideMacro macro)
{
    const Files *shaped = map_get(&probes->macros, macro.name);
    return vec_any(*shaped, header, header == macro.header);
}

LayoutProbes *layout_probes_open(Arena *arena, Survey *survey, bool has_cause)
{
    LayoutProbes *probes = NEW(arena, LayoutProbes);
    *probes = (LayoutProbes){.arena = arena, .survey = survey};
    has_cause |= find_uneven_macros(probes);
    bool has_uneven = probes->macros.count > 0;
    MacroChains chains = follow_macros(probes);
    EACH (file, survey->files) {
        if (file->is_source)
            continue;
        size_t count = probes->outside_macros.count;
        find_outside_macros(probes, file);
        if (has_uneven || probes->outside_macros.count > count)
            has_cause |= scan_header(probes, file);
    }
    credit_chains(probes, chains);
    vec_filter(&probes->outside_macros, macro, shapes_a_type(probes, macro));
    return has_cause ? probes : NULL;
}

static bool includes(LayoutProbes *probes, const Source *source, const File *header)
{
    Arena *arena = probes->arena;
    Map **paths = (Map **)map_slot(arena, &probes->includes, source->object);
    if (!*paths) {
        *paths = NEW(arena, Map);
        File *file = survey_source(probes->survey, source);
        Files closure = file ? survey_closure(arena, probes->survey, file) : (Files){0};
        EACH (included, closure)
            map_add(arena, *paths, included->path);
    }
    return map_get(*paths, header->path);
}

ProbeCause layout_probe_cause(LayoutProbes *probes, const Unit *a, const Unit *b)
{
    ProbeCause cause = {0};
    if (!debug_object_is_possible(a) || !debug_object_is_possible(b))
        return cause;
    Arena scratch = {0};
    Strings flags = {0}, reasons = {0};
    if (a->source->compile != b->source->compile)
        flags = flag_difference(&scratch, a->source->compile, b->source->compile);
    EACH (each, probes->outside_macros)
        if (includes(probes, a->source, each.definer) !=
                includes(probes, b->source, each.definer) &&
            includes(probes, a->source, each.header) && includes(probes, b->source, each.header))
            vec_push(&scratch, &reasons, each.header->path);
    EACH (flag, flags) {
        const char *macro = flag_macro(&scratch, flag);
        const Files *shaped = macro ? map_get(&probes->macros, macro) : NULL;
        for (size_t i = 0; shaped && i < shaped->count; i++)
            if (includes(probes, a->source, shaped->items[i]) &&
                includes(probes, b->source, shaped->items[i]))
                vec_push(&scratch, &reasons, text_concat(&scratch, flag, shaped->items[i]->path));
        cause.is_pervasive |= flag_changes_any_layout(flag);
    }
    if (reasons.count || cause.is_pervasive)
        cause.key = strings_join(probes->arena, reasons, "\n");
    arena_free(&scratch);
    return cause;
}
