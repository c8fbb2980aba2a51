// Explicit instantiations, found in the text, since libclang shows none of a function's:
//
//     extern template class API Box<int>;       template API int twice<int>(int);
#include "decl/lexer.h"
#include "fix/draft.h"

typedef struct {
    const char *path;
    bool is_extern, is_class;
    size_t spot; // where a macro goes
    Mark mark;
    const char *name;     // unqualified
    const char *spelling; // from the name on, reduced
} Instantiation;

typedef VEC(Instantiation) Instantiations;

// Without spaces and qualifiers, a type is mostly spelled the same in a source and by the
// demangler.
static const char *reduce(Arena *arena, const char *text, size_t size)
{
    Buffer reduced = {.arena = arena};
    Lexer lexer = {text, size, .mid_line = true};
    for (Token token; (token = lexer_next_code(&lexer)).kind;) {
        bool is_qualifier =
            token.kind == TOKEN_WORD && text_starts(token.text + token.length, "::");
        if (!is_qualifier && !token_is(token, ":"))
            buffer_add_bytes(&reduced, token.text, token.length);
    }
    return buffer_text(&reduced);
}

// Reads from after `template` to the semicolon. The name is the last word outside any brackets
// before the parameters.
static Instantiation read_statement(Draft *draft, Lexer *lexer, Token first)
{
    Instantiation found = {.spot = first.offset};
    Token name = {.text = ""}, token = first;
    bool has_parameters = false, has_key = token_is(first, "class") || token_is(first, "struct");
    if (has_key)
        token = lexer_next_code(lexer);
    size_t after_key = token.offset;
    for (; token.kind && !token_is_sign(token, ";{"); token = lexer_next_code(lexer)) {
        const char *word = token.kind == TOKEN_WORD ? token_copy(draft->arena, token) : NULL;
        if (word && strings_contain(draft->index->survey->macros, word))
            found.mark = (Mark){word, token.offset, token.length};
        else if (word && !has_parameters && !token_is(name, "operator"))
            name = token;
        has_parameters |= token_is(token, "(");
        if (token_is(token, "(") || (token_is(token, "<") && !token_is(name, "operator")))
            lexer_skip_group(lexer, token);
    }
    found.is_class = has_key && !has_parameters;
    found.spot = found.is_class ? after_key : found.spot;
    found.name = token_copy(draft->arena, name);
    found.spelling = reduce(draft->arena, name.text, name.kind ? token.offset - name.offset : 0);
    return found;
}

// `scopes` are the pieces of the symbol's qualified name.
static bool has_name(const Instantiation *found, Strings scopes)
{
    if (found->is_class)
        return strings_contain(scopes, found->name);
    const char *last = scopes.count ? vec_last(scopes) : "";
    return text_equal(found->name, text_starts(last, "operator") ? "operator" : last);
}

static void skip_namespace(Lexer *lexer)
{
    Token token = lexer_next_code(lexer);
    while (token.kind && !token_is_sign(token, "{;"))
        token = lexer_next_code(lexer);
    if (token_is(token, "{"))
        lexer_skip_group(lexer, token);
}

static void search_file(Draft *draft, const char *path, Strings scopes, Instantiations *all)
{
    const Document *document = patch_open(&draft->repairs->patch, path);
    if (!document || !strstr(document->text, "template"))
        return;
    Lexer lexer = {document->text, document->size, .at = 0};
    Token previous = {.text = ""};
    for (Token token; (token = lexer_next_code(&lexer)).kind; previous = token) {
        if (token_is(previous, "namespace") && token.kind == TOKEN_WORD &&
            !strings_contain(scopes, token_copy(draft->arena, token)))
            skip_namespace(&lexer);
        if (!token_is(token, "template") || token_is_sign(previous, ".>:"))
            continue;
        Token first = lexer_next_code(&lexer);
        if (token_is(first, "<"))
            continue;
        Instantiation found = read_statement(draft, &lexer, first);
        found.path = path;
        found.is_extern = token_is(previous, "extern");
        if (has_name(&found, scopes))
            vec_push(draft->arena, all, found);
    }
}

// `twice<int>(int)` is told by its arguments, and `twice(int)` by its parameters.
static bool is_spelled_in(Arena *arena, const Instantiation *found, const char *symbol)
{
    const char *rest = found->spelling + strlen(found->name);
    if (*rest == '(')
        return strstr(symbol, rest);
    return strstr(symbol, text_slice(arena, found->spelling, strcspn(found->spelling, "(")));
}

// If a typedef hides which instantiation is the one, all those of the template are taken.
static Instantiations find_instantiations(Draft *draft, const char *demangled)
{
    Arena *arena = draft->arena;
    Strings scopes = text_split(arena, index_plain_name(arena, demangled), ":");
    Survey *survey = draft->index->survey;
    Files files = survey_closure(arena, survey, survey_source(survey, draft->source));
    Instantiations all = {0}, exact = {0};
    EACH (file, files)
        if (index_sees(draft->index, draft->source, file->path))
            search_file(draft, file->path, scopes, &all);
    const char *reduced = reduce(arena, demangled, strlen(demangled));
    EACH_REF (found, all)
        if (is_spelled_in(arena, found, reduced))
            vec_push(arena, &exact, *found);
    bool has_definition = false;
    EACH (found, exact)
        has_definition |= !found.is_extern;
    return has_definition ? exact : all;
}

static bool mark_one(Draft *draft, const Instantiation *found, const char *macro)
{
    if (found->mark.macro && header_macro_suits(draft->definition, found->mark.macro)) {
        draft->settled = found->path;
        return true;
    }
    if (found->mark.macro)
        return draft_replace(draft, found->path, &found->mark, macro, found->spelling);
    Document *document = draft_open(draft, found->path);
    return document && draft_insert(draft, document, found->spot, macro, found->spelling);
}

bool instantiation_mark(Draft *draft)
{
    const char *demangled = index_demangle(draft->index, draft->finding->symbol);
    Instantiations all = find_instantiations(draft, demangled);
    if (!all.count)
        return draft_refuse(draft,
                            "it comes from a template, and %s has no explicit instantiation "
                            "of it written out",
                            draft->source->path);
    const char *macro = marking_macro(draft);
    bool is_msvc = text_equal(draft->graph->model->platform.compiler, "clang-cl");
    EACH_REF (found, all) {
        // For a class, GCC heeds only the first declaration, and MSVC only the definition.
        bool is_declared_first = false;
        EACH (other, all)
            is_declared_first |= other.is_extern && text_equal(other.spelling, found->spelling);
        if (found->is_class && !found->is_extern && is_declared_first && !is_msvc)
            continue;
        if (!macro || !mark_one(draft, found, macro))
            return false;
    }
    return true;
}
