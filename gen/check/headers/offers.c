// unresolved-in-consumer: what the public headers declare, against what the libraries export.
#include "check/advice.h"
#include "check/checker.h"
#include "check/headers/headers.h"
#include "obj/cxx_name.h"
#include "obj/cxx_readable.h"
#include "source/explicit.h"

// Whether a user can make an object of the class, if only as a base.
static bool can_construct(const Declaration *type)
{
    bool is_implicit = true;
    EACH (member, type->members) {
        if (member->is_constructor && !member->is_private && !member->is_copy)
            return true;
        is_implicit &= !member->is_constructor;
    }
    return is_implicit;
}

static bool can_derive(const Declaration *type)
{
    return !type->is_final && can_construct(type);
}

static bool is_in_header(const Index *index, const Declaration *declaration)
{
    const File *file = survey_find(index->survey, declaration->file);
    return !file || !file->is_source;
}

// A function may be declared plainly, and defined inline further on.
static bool is_compiled_by_user(const Index *index, const Declaration *declaration)
{
    Declarations all = index_filed_under(&index->by_symbol, declaration->symbols.items[0]);
    EACH (other, all)
        if (other->is_inline && is_in_header(index, other))
            return true;
    return declaration->is_definition || declaration->has_value;
}

static bool image_defines(const Survey *survey, const Image *image, const char *macro)
{
    const Compile *compile = image->sources.count ? image->sources.items[0].compile : NULL;
    return compile && dialect_defines(&survey->dialects[compile->index], macro);
}

static bool is_private_define(const Survey *survey, const Target *target, const char *macro)
{
    if (!target->images.count || !image_defines(survey, target->images.items[0], macro))
        return false;
    if (!target->guesses_header_compiles)
        return !dialect_defines(survey_header_dialect(survey, target, LANGUAGE_CXX), macro);
    bool is_inherited = false;
    EACH (image, survey->model->images)
        EACH (link, image->links)
            if (link.image->target == target &&
                !(is_inherited = image_defines(survey, image, macro)))
                return true;
    return !is_inherited;
}

// A header may have been read with the library's own flags, and shown what is under
// `#ifdef LIB_INTERNAL`.
static bool might_be_unseen(const Index *index, Offer offer)
{
    const File *file = survey_find(index->survey, offer.declaration->file);
    const Condition *test = directives_branch_at(&file->directives, offer.declaration->start);
    for (; test; test = test->previous)
        EACH (word, test->words)
            if (is_private_define(index->survey, offer.target, word))
                return true;
    return false;
}

static bool is_for_users(const Declaration *declaration)
{
    const Declaration *owner = declaration->owner;
    // Every derived class calls the destructor, pure or not.
    bool is_never_called = declaration->is_pure && !strstr(declaration->name, "::~");
    // On an object that the library made, a virtual call needs no symbol.
    return !declaration->is_internal && !declaration->is_hidden && !is_never_called &&
           !(owner && declaration->is_protected && !can_derive(owner)) &&
           !(owner && declaration->is_virtual && !can_construct(owner));
}

// The names that a header calls within `sizeof` or `decltype`, its macros included.
static const Map *unevaluated_calls(Arena *arena, Map *by_file, const char *path)
{
    Map *names = map_get(by_file, path);
    if (names)
        return names;
    map_put(arena, by_file, path, names = NEW(arena, Map));
    Lexer lexer = lexer_open(arena, path);
    for (Token token; (token = lexer_next(&lexer)).kind;) {
        if (!token_is(token, "sizeof") && !token_is(token, "decltype"))
            continue;
        Lexer operand = lexer;
        if (!token_is(lexer_next(&operand), "("))
            continue;
        Token name = {0};
        while ((token = lexer_next(&operand)).kind == TOKEN_WORD || token_is(token, ":"))
            name = token;
        if (name.kind && token_is(token, "("))
            map_add(arena, names, token_copy(arena, name));
    }
    return names;
}

// A function may be in a header only so that code can ask about its type, or a macro of the same
// name may take its place.
static bool needs_no_symbol(const Checker *checker, Map *by_file, const Declaration *declaration)
{
    if (declaration->is_member)
        return false;
    const char *name = cxx_readable_identifier(checker->arena, declaration->name);
    const File *file = survey_find(checker->index->survey, declaration->file);
    const Define *macro = file ? survey_definition(file, name) : NULL;
    return (macro && macro->has_parameters && !strings_contain(macro->words, name) &&
            !graph_find(checker->graph, declaration->symbols.items[0])) ||
           map_get(unevaluated_calls(checker->arena, by_file, declaration->file), name);
}

static void report_hidden(const Checker *checker, Offer offer, const Definition *definition)
{
    const Declaration *declaration = offer.declaration;
    if (might_be_unseen(checker->index, offer))
        return;
    Finding *finding =
        findings_add_about(checker->findings, CODE_UNRESOLVED_IN_CONSUMER, definition);
    if (finding->message)
        return;
    finding->location = header_place(checker->graph->model, declaration);
    finding->message =
        text_format(checker->arena, "a public header offers %s, which %s does not export",
                    finding->name, finding->image);
    if (declaration->owner)
        finding->cause = declaration->owner->name;
    if (declaration->is_thread_local)
        finding->help =
            "export a function that returns its address, since a DLL cannot export a thread-local";
    else
        advice_export(checker->arena, finding, checker->graph->model);
}

// A C header that C++ reads without `extern "C"` declares names that nothing defines. Which
// language its users write is not known.
static bool is_defined_as_c(const Checker *checker, const Declaration *declaration)
{
    const Name *name = graph_find(checker->graph, declaration->name);
    return name && name->definitions;
}

static void judge_undefined(const Checker *checker, Offer offer)
{
    const Declaration *declaration = offer.declaration;
    const Mark *mark = header_mark(declaration);
    const char *symbol = declaration->symbols.items[0];
    MacroOwner owner =
        mark ? header_macro_owner(checker->graph->model, mark->macro) : (MacroOwner){0};
    // C++98 forbids copying a class by declaring the copy and never defining it.
    if (!owner.target || owner.target->kind != KIND_SHARED || declaration->is_thread_local ||
        (declaration->is_copy && !declaration->mark.macro) ||
        is_defined_as_c(checker, declaration) || map_get(&checker->graph->device_names, symbol) ||
        might_be_unseen(checker->index, offer))
        return;
    // Libraries may share a header, and the fault is the header's.
    if (vec_any(checker->graph->model->targets, other,
                findings_find(checker->findings, CODE_UNRESOLVED_IN_CONSUMER, symbol, other->name)))
        return;
    Finding *finding =
        findings_add(checker->findings, CODE_UNRESOLVED_IN_CONSUMER, symbol, offer.target->name);
    finding->location = header_place(checker->graph->model, declaration);
    finding->message =
        text_format(checker->arena, "a public header offers %s with %s, but nothing defines it",
                    finding->name, mark->macro);
    finding->help = "define it, or remove the declaration from builds that lack it";
}

// With a key function, a class's type information is in the library and nowhere else.
static const Declaration *key_function(const Index *index, const Declaration *type)
{
    EACH (member, type->members)
        if (member->is_virtual && !member->is_pure && member->symbols.count &&
            !is_compiled_by_user(index, member))
            return member;
    return NULL;
}

static bool users_have_rtti(const Index *index, const Target *target)
{
    const Dialect *dialect = survey_header_dialect(index->survey, target, LANGUAGE_CXX);
    bool has_rtti = true;
    EACH (flag, dialect->flags)
        if (text_equal(flag, "-frtti") || text_equal(flag, "-fno-rtti"))
            has_rtti = text_equal(flag, "-frtti");
    return has_rtti;
}

static void judge_base_class(const Checker *checker, Offer offer)
{
    const Graph *graph = checker->graph;
    const Declaration *type = offer.declaration, *key = key_function(checker->index, type);
    if (!key || checker->rules->compares_types_by_name || !can_derive(type) ||
        offer.target->kind != KIND_SHARED || !users_have_rtti(checker->index, offer.target))
        return;
    const char *symbol = NULL;
    EACH (table, type->symbols)
        symbol = cxx_name_role(table) == CXX_TYPE_INFO ? table : symbol;
    Linkability access = header_access(graph, offer.target, STRINGS(symbol));
    if (access.is_linkable || !header_access(graph, offer.target, key->symbols).is_linkable)
        return;
    if (access.hidden) {
        report_hidden(checker, offer, access.hidden);
        return;
    }
    Finding *finding =
        findings_add(checker->findings, CODE_UNRESOLVED_IN_CONSUMER, symbol, offer.target->name);
    finding->location = header_place(graph->model, type);
    finding->cause = "-fno-rtti";
    finding->message =
        text_format(checker->arena, "%s lacks the %s, which a user needs to derive from the class",
                    finding->image, finding->name);
    finding->help = "compile the library without -fno-rtti, or pass that flag on to its users";
}

// A template that the library instantiates for its users, by the qualified name of each member.
typedef struct {
    Map offers;    // to an Offer
    Map explicits; // a file, to its Explicits
    Map externs;   // a target's name, to the Explicits in its headers that are `extern`
} Templates;

static Explicits explicits_in(Arena *arena, Templates *templates, const char *path)
{
    void **slot = map_slot(arena, &templates->explicits, path);
    if (!*slot) {
        Lexer file = lexer_open(arena, path);
        *(Explicits *)(*slot = NEW(arena, Explicits)) =
            explicit_scan(arena, file.text, file.size, (Strings){0});
    }
    return *(Explicits *)*slot;
}

static Explicits externs_of(const Checker *checker, Templates *templates, const Target *target)
{
    Arena *arena = checker->arena;
    Explicits *externs = map_get(&templates->externs, target->name);
    if (externs)
        return *externs;
    map_put(arena, &templates->externs, target->name, externs = NEW(arena, Explicits));
    EACH (header, target->headers) {
        Explicits all =
            explicits_in(arena, templates, model_source_path(arena, checker->graph->model, header));
        EACH (found, all)
            if (found.is_extern)
                vec_push(arena, externs, found);
    }
    return *externs;
}

static bool instantiates(Arena *arena, Explicits statements, const char *demangled)
{
    Strings scopes = statements.count ? explicit_scopes(arena, demangled) : (Strings){0};
    EACH_REF (found, statements)
        if (explicit_has_name(found, scopes) &&
            (found->is_class ? explicit_has_member(arena, found, demangled)
                             : explicit_is_spelled_in(arena, found, demangled)))
            return true;
    return false;
}

static bool has_body_in_header(const Index *index, const Declaration *declaration)
{
    Declarations namesakes = index_filed_under(&index->by_name, declaration->name);
    EACH (other, namesakes)
        if ((other->is_definition || other->is_inline || other->has_value) &&
            is_in_header(index, other))
            return true;
    return false;
}

// Users link to an instance if a header says `extern template`, or gives them no body to compile.
static void judge_instance(const Checker *checker, Templates *templates,
                           const Definition *definition)
{
    Arena *arena = checker->arena;
    const char *demangled = index_demangle(checker->index, definition->name->text);
    const Offer *offer = map_get(&templates->offers, cxx_readable_plain_name(arena, demangled));
    const File *source = survey_source(checker->index->survey, definition->unit->source);
    if (!offer || !source ||
        header_access(checker->graph, offer->target, STRINGS(definition->name->text)).hidden !=
            definition)
        return;
    if (instantiates(arena, externs_of(checker, templates, offer->target), demangled) ||
        (!has_body_in_header(checker->index, offer->declaration) &&
         instantiates(arena, explicits_in(arena, templates, source->path), demangled)))
        report_hidden(checker, *offer, definition);
}

static void judge_instances(const Checker *checker, Templates *templates)
{
    VEC(const Definition *) hidden = {0};
    Strings symbols = {0};
    EACH (node, checker->graph->nodes) {
        if (node->image->kind != KIND_SHARED || !templates->offers.count)
            continue;
        EACH (definition, node->definitions) {
            const char *symbol = definition->name->text;
            if (definition->exposure == EXPORTED || !cxx_name_is_instance(symbol) ||
                cxx_name_role(symbol) != CXX_PLAIN || cxx_name_is_reserved(symbol) ||
                cxx_name_is_local(symbol))
                continue;
            vec_push(checker->arena, &hidden, definition);
            vec_push(checker->arena, &symbols, symbol);
        }
    }
    index_expect(checker->index, symbols);
    EACH (definition, hidden)
        judge_instance(checker, templates, definition);
}

// An object that is missing or old may be the one that has the definition.
static bool libraries_are_fresh(const Graph *graph)
{
    EACH (node, graph->nodes)
        if (!node_is_program(node) && (!node_is_whole(node) || node->image->stale.count))
            return false;
    return true;
}

static bool is_hidden_own(const Definition *definition)
{
    return definition->exposure != EXPORTED && definition->symbol->binding == BINDING_STRONG &&
           definition->unit->home == definition->node && !(definition->flags & SYMBOL_SYNTHETIC);
}

// A project may well have no public header, so --strict lets this pass.
static void skip_unknown_headers(const Checker *checker)
{
    const Model *model = checker->graph->model;
    if (vec_any(model->targets, target, target->headers.count))
        return;
    size_t first = checker->findings->skipped.count;
    EACH (node, checker->graph->nodes)
        if (node->image->target->lacks_headers &&
            vec_any(node->definitions, definition, is_hidden_own(definition)))
            findings_skip(checker->findings, "header checks",
                          "no public header of %s was found: name them with `--headers %s=GLOB`",
                          node->name, node->name);
    findings_excuse_skips(checker->findings, first);
}

void check_offers(const Checker *checker)
{
    skip_unknown_headers(checker);
    Index *index = checker->index;
    Templates templates = {0};
    Map operands = {0};
    bool is_fresh = libraries_are_fresh(checker->graph);
    EACH_REF (offer, index->offers) {
        const Declaration *declaration = offer->declaration;
        if (!is_for_users(declaration))
            continue;
        if (declaration->is_template && declaration->kind != DECLARED_CLASS)
            map_put(checker->arena, &templates.offers, declaration->name, offer);
        if (!declaration->symbols.count)
            continue;
        if (declaration->kind == DECLARED_CLASS) {
            judge_base_class(checker, *offer);
        } else if (!is_compiled_by_user(index, declaration)) {
            Linkability access = header_access(checker->graph, offer->target, declaration->symbols);
            if (access.is_linkable || needs_no_symbol(checker, &operands, declaration))
                continue;
            if (access.hidden)
                report_hidden(checker, *offer, access.hidden);
            else if (!access.is_known && is_fresh)
                judge_undefined(checker, *offer);
        }
    }
    judge_instances(checker, &templates);
}
