// Where the macro goes in a declaration, such that GCC, Clang and MSVC all accept it:
//
//     [[nodiscard]] API static int f();      extern "C" API int g();      friend API int h();
//     template <> API int f<int>();          class API Outer::Inner {};
#include "fix/draft.h"
#include "obj/cxx_name.h"
#include "source/lexer.h"

enum { DEEPEST_MACRO = 6 };

static const char *start_of(Arena *arena, const Declaration *declaration)
{
    return text_format(arena, "%s %zu", declaration->file, declaration->start);
}

void marking_prepare(Draft *draft)
{
    EACH (declaration, draft->index->declarations) {
        if (declaration->kind == DECLARED_CLASS) {
            draft->marks_classes |= declaration->mark.macro != NULL;
            continue;
        }
        draft->marks_members |= declaration->mark.macro && declaration->owner;
        index_file_under(draft->arena, &draft->by_start, start_of(draft->arena, declaration),
                         declaration);
    }
}

const char *marking_macro(Draft *draft)
{
    const Part *part = draft->source->part;
    const char *macro = header_right_macro(draft->index, draft->definition);
    // What is exported already needs the right macro only for another platform's sake.
    const char *defect = macro && draft->definition->exposure != EXPORTED
                             ? header_macro_defect(draft->index, draft->definition, macro)
                             : NULL;
    if (defect)
        draft_refuse(draft, "%s", defect);
    if (macro)
        return defect ? NULL : macro;
    // Nothing links against a module, so its entry points need no macro that can also import.
    if (!target_is_library(part->target) && draft->finding->code == CODE_MISSING_EXPORT &&
        !model_rules(draft->graph->model)->needs_dllimport)
        return model_rules(draft->graph->model)->export_attribute;
    draft_refuse(draft, "%s has no export macro: define one in a header that it includes",
                 part->name);
    return NULL;
}

bool marking_suits_name(const Name *name, const char *macro)
{
    bool is_defined = false;
    for (const Definition *it = name ? name->definitions : NULL; it; it = it->next) {
        if (it->node->image && header_macro_suits(it, macro))
            return true;
        is_defined |= it->node->image != NULL;
    }
    return !is_defined;
}

static bool suits(const Draft *draft, const Declaration *declaration, const char *macro)
{
    EACH (symbol, declaration->symbols)
        if (!marking_suits_name(graph_find(draft->graph, symbol), macro))
            return false;
    return true;
}

// In `extern int a, b;` a macro is for both.
static bool suits_other_declarators(Draft *draft, const Declaration *declaration, const char *macro)
{
    Declarations declarators =
        index_filed_under(&draft->by_start, start_of(draft->arena, declaration));
    EACH (other, declarators)
        if (other->name_offset != declaration->name_offset && !suits(draft, other, macro))
            return draft_refuse(draft,
                                "%s shares its declaration with %s, which needs another macro",
                                declaration->name, other->name);
    return true;
}

static size_t after_prefixes(const PatchedFile *patched, const Declaration *declaration)
{
    Lexer lexer = {patched->text, patched->size, declaration->start, .mid_line = true};
    for (;;) {
        Token token = lexer_next_code(&lexer);
        Lexer ahead = lexer;
        Token next = lexer_next_code(&ahead);
        if (token_is(token, "[")) {
            lexer_skip_group(&lexer, token);
        } else if ((token_is(token, "template") && token_is(next, "<")) ||
                   (token_is(token, "alignas") && token_is(next, "("))) {
            lexer = ahead;
            lexer_skip_group(&lexer, next);
        } else if (token_is(token, "extern") && next.kind == TOKEN_LITERAL) {
            lexer = ahead;
        } else if (!token_is(token, "friend")) {
            return token.offset;
        }
    }
}

// Where a function's result type ends, if it is written wholly before the name; else 0.
static size_t type_end(const PatchedFile *patched, const Declaration *function, size_t start)
{
    Lexer lexer = {patched->text, function->name_offset, start, .mid_line = true};
    size_t end = 0;
    for (Token token; (token = lexer_next(&lexer)).kind; end = token_end(token))
        if (token.in_directive || token_is_sign(token, "(,") || token_is(token, "extern"))
            return 0;
    return function->kind == DECLARED_FUNCTION && !function->is_member ? end : 0;
}

// Whether some definition of the macro, or of a macro that it uses, has the trait. One that is
// nested too deep to tell is taken to.
static bool expansion_has(const Survey *survey, const char *macro, unsigned depth,
                          bool (*trait)(const Define *, unsigned depth))
{
    const Files *definers = map_get(&survey->defined, macro);
    if (!definers)
        return false;
    EACH (file, *definers)
        EACH_REF (define, file->directives.defines) {
            if (!text_equal(define->name, macro))
                continue;
            if (depth == DEEPEST_MACRO || trait(define, depth))
                return true;
            EACH (word, define->words)
                if (!text_equal(word, macro) && expansion_has(survey, word, depth + 1, trait))
                    return true;
        }
    return false;
}

// An inner macro that ends a declaration may be followed by another, as in `X(a) X(b)`.
static bool writes_more(const Define *define, unsigned depth)
{
    return !define->is_simple || (depth && define->has_semicolon);
}

static bool writes_attribute(const Define *define, unsigned depth)
{
    (void)depth;
    return define->has_attribute;
}

bool marking_has_room(Draft *draft, const Declaration *declaration)
{
    if (!declaration->is_generated)
        return true;
    const PatchedFile *patched = patch_open(&draft->repairs->patch, declaration->file);
    if (!patched || declaration->kind == DECLARED_CLASS)
        return false;
    const Survey *survey = draft->index->survey;
    Lexer lexer = {patched->text, patched->size, .at = declaration->start};
    const char *macro = token_copy(draft->arena, lexer_next(&lexer));
    if (!map_get(&survey->defined, macro) || expansion_has(survey, macro, 0, writes_more))
        return false;
    Token token = lexer_next_code(&lexer);
    Lexer after = lexer;
    if (token_is(token, "("))
        lexer_skip_group(&after, token);
    while ((token = lexer_next_code(&lexer)).kind && token.offset < after.at)
        if (expansion_has(survey, token_copy(draft->arena, token), 1, writes_more))
            return false;
    return true;
}

static bool is_plain(Draft *draft, const Declaration *declaration)
{
    if (!marking_has_room(draft, declaration))
        return draft_refuse(draft, "%s is declared by a macro", declaration->name);
    if (declaration->sets_visibility)
        return draft_refuse(draft, "%s is declared with a visibility of its own",
                            declaration->name);
    return true;
}

// The `extern` in a project's macro, as in `#define X_API extern`, and any literal after it.
typedef enum { EXTERN_NONE, EXTERN_PLAIN, EXTERN_LINKAGE } Extern;

static Extern extern_in(Draft *draft, const char *macro)
{
    bool is_generated = header_macro_owner(draft->graph->model, macro).api.header;
    const char *text = is_generated || !strings_contain(draft->index->survey->macros, macro)
                           ? NULL
                           : index_macro_text(draft->index, draft->source, macro, FOR_THIS_BUILD);
    Lexer lexer = {text, text ? strlen(text) : 0, .mid_line = true};
    for (Token token; (token = lexer_next(&lexer)).kind;)
        if (token_is(token, "extern"))
            return lexer_next(&lexer).kind == TOKEN_LITERAL ? EXTERN_LINKAGE : EXTERN_PLAIN;
    return EXTERN_NONE;
}

static Token written_extern(const PatchedFile *patched, const Declaration *declaration)
{
    Lexer lexer = {patched->text, declaration->name_offset, after_prefixes(patched, declaration),
                   .mid_line = true};
    Token token = lexer_next_code(&lexer);
    while (token.kind && !token_is(token, "extern"))
        token = lexer_next_code(&lexer);
    return token;
}

// Whether `extern` would be an error there, or would change what is declared.
static bool bars_extern(const PatchedFile *patched, const Declaration *declaration, Extern kind)
{
    size_t start = after_prefixes(patched, declaration);
    Lexer prefixes = {patched->text, start, declaration->start, .mid_line = true};
    for (Token token; (token = lexer_next_code(&prefixes)).kind;)
        if (token_is(token, "friend") || token_is(token, "template") ||
            (token_is(token, "extern") && kind == EXTERN_PLAIN))
            return true;
    bool is_cxx = declaration->symbols.count && cxx_name_mangling(declaration->symbols.items[0]);
    return declaration->is_member || (kind == EXTERN_LINKAGE && is_cxx) ||
           (declaration->kind == DECLARED_VARIABLE && !declaration->mark.macro &&
            !written_extern(patched, declaration).kind);
}

static size_t with_blanks(const PatchedFile *patched, Token token)
{
    return token.length + strspn(patched->text + token_end(token), " \t");
}

// Leaves one `extern`, whether it is in the old macro, the new one or the declaration.
static bool replace_macro(Draft *draft, PatchedFile *patched, const Declaration *declaration,
                          const char *macro)
{
    const Mark *mark = &declaration->mark;
    Token written = written_extern(patched, declaration);
    Extern old = extern_in(draft, mark->macro), new = extern_in(draft, macro);
    if (old != new && (old == EXTERN_LINKAGE || new == EXTERN_LINKAGE))
        return draft_refuse(draft, "only one of %s and %s holds `extern \"C\"`", mark->macro,
                            macro);
    if (new &&written.kind)
        draft_propose(draft, patched, (Edit){written.offset, with_blanks(patched, written), ""},
                      NULL);
    if (old && !new && declaration->kind == DECLARED_VARIABLE)
        draft_propose(draft, patched, (Edit){mark->offset + mark->length, 0, " extern"}, NULL);
    return draft_replace(draft, declaration->file, mark, macro, declaration->name);
}

bool marking_declaration(Draft *draft, const Declaration *declaration)
{
    const char *macro = marking_macro(draft);
    if (!macro || !suits_other_declarators(draft, declaration, macro) ||
        (!declaration->mark.macro && !is_plain(draft, declaration)))
        return false;
    macro = header_customary_macro(draft->index, draft->definition, declaration, macro);
    PatchedFile *patched = draft_open(draft, declaration->file);
    if (!patched)
        return false;
    Extern kind = extern_in(draft, macro);
    if (kind && bars_extern(patched, declaration, kind))
        return draft_refuse(draft, "%s holds `extern`, which %s cannot take", macro,
                            declaration->name);
    if (declaration->mark.macro)
        return replace_macro(draft, patched, declaration, macro);
    Token written = written_extern(patched, declaration);
    if (kind && written.kind && !scope_takes_arguments(draft, macro))
        return draft_insert_text(draft, patched, (Edit){written.offset, written.length, macro},
                                 macro, declaration->name);
    size_t start = after_prefixes(patched, declaration);
    // `extern` is no part of the type: extern LZMA_API(int) f(void).
    size_t type =
        written.kind && written.offset == start ? start + with_blanks(patched, written) : start;
    size_t end = scope_takes_arguments(draft, macro) ? type_end(patched, declaration, type) : 0;
    if (end && kind && type > start)
        draft_propose(draft, patched, (Edit){start, type - start, ""}, NULL);
    return end ? draft_wrap(draft, patched, type, end, macro, declaration->name)
               : draft_insert(draft, patched, start, macro, declaration->name);
}

static bool suits_members(const Draft *draft, const Declaration *type, const char *macro)
{
    EACH (member, type->members)
        if (member->kind != DECLARED_CLASS && !member->is_inline && !member->is_definition &&
            !suits(draft, member, macro))
            return false;
    return true;
}

// A class whose members are spread over several parts can take only their library's macro.
static const char *class_macro(Draft *draft, const Declaration *type)
{
    const char *own = marking_macro(draft), *wider = draft->source->part->target->api.macro;
    if (!own || suits_members(draft, type, own))
        return own;
    if (wider && suits_members(draft, type, wider))
        return wider;
    draft_refuse(draft, "the members of %s are defined in several images", type->name);
    return NULL;
}

// GCC 12 takes no macro beside `alignas` or `[[attributes]]`, but heeds an earlier declaration:
//
//     struct API Half;
//     struct alignas(2) Half {
static bool declare_ahead(Draft *draft, PatchedFile *patched, const Declaration *type, Token key,
                          const char *macro)
{
    const char *text = patched->text;
    size_t line = key.offset;
    while (line && strchr(" \t", text[line - 1]))
        line--;
    if (key.offset != type->start || (line && text[line - 1] != '\n'))
        return false;
    Token name = lexer_next(&(Lexer){text, patched->size, .at = type->name_offset});
    const char *words =
        text_format(draft->arena, " %s %s;%s%.*s", macro, token_copy(draft->arena, name),
                    patched_newline(patched, line), (int)(token_end(key) - line), text + line);
    return draft_insert_text(draft, patched, (Edit){token_end(key), 0, words}, macro, type->name);
}

// Just before the class's name and its qualifiers.
static bool insert_on_class(Draft *draft, PatchedFile *patched, const Declaration *type,
                            const char *macro)
{
    Lexer lexer = {patched->text, patched->size, after_prefixes(patched, type), .mid_line = true};
    Token key = lexer_next_code(&lexer), previous = key;
    size_t offset = type->name_offset;
    bool has_standard_attribute = false;
    for (Token token; (token = lexer_next_code(&lexer)).kind && token.offset < type->name_offset;
         previous = token) {
        has_standard_attribute |=
            token_is(token, "[") || token_is(token, "alignas") ||
            expansion_has(draft->index->survey, token_copy(draft->arena, token), 0,
                          writes_attribute);
        if (token_is_sign(token, "(["))
            lexer_skip_group(&lexer, token);
        else if (token_is(token, ":") && offset == type->name_offset)
            offset = previous.offset == key.offset ? token.offset : previous.offset;
    }
    if (key.offset >= type->name_offset)
        return draft_refuse(draft, "%s has no name to put a macro before", type->name);
    if (!has_standard_attribute || !text_equal(draft->graph->model->platform.compiler, "gcc"))
        return draft_insert(draft, patched, offset, macro, type->name);
    return (offset == type->name_offset && declare_ahead(draft, patched, type, key, macro)) ||
           draft_refuse(draft, "GCC takes no export macro beside the standard attribute of %s",
                        type->name);
}

bool marking_class(Draft *draft, const Declaration *type)
{
    const char *macro = class_macro(draft, type);
    if (!macro)
        return false;
    macro = header_customary_macro(draft->index, draft->definition, type, macro);
    if (extern_in(draft, macro))
        return draft_refuse(draft, "%s holds `extern`, which a class cannot take", macro);
    // Windows allows a macro on a class or on its members, but not on both.
    EACH (member, type->members)
        if (member->mark.macro && member->kind != DECLARED_CLASS && !member->is_template &&
            !draft_remove(draft, member->file, &member->mark, member->name))
            return false;
    if (type->mark.macro)
        return draft_replace(draft, type->file, &type->mark, macro, type->name);
    PatchedFile *patched = is_plain(draft, type) ? draft_open(draft, type->file) : NULL;
    return patched && insert_on_class(draft, patched, type, macro);
}
