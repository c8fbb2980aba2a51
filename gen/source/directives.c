#include "source/directives.h"

static bool token_starts(Token token, const char *prefix)
{
    return token.length >= strlen(prefix) && memcmp(token.text, prefix, strlen(prefix)) == 0;
}

// A file's name holds no escapes or comments, whatever it looks like.
static const char *read_file_name(Arena *arena, Lexer *lexer, Token opening)
{
    char closing = *opening.text == '<' ? '>' : '"';
    size_t end = opening.offset + 1;
    while (end < lexer->size && lexer->text[end] != closing && lexer->text[end] != '\n')
        end++;
    lexer->at = end + (end < lexer->size && lexer->text[end] == closing);
    return text_slice(arena, opening.text + 1, end - opening.offset - 1);
}

static Strings read_words(Arena *arena, Token token, Lexer rest)
{
    Strings words = {0};
    for (; token.kind; token = lexer_next_in_directive(&rest))
        if (token.kind == TOKEN_WORD)
            vec_push(arena, &words, token_copy(arena, token));
    return words;
}

// Whether a macro's only parameter is a result type: `PUBLIC(type) dllexport type __stdcall`. One
// that declares something brings a type of its own. `rest` is at the opening parenthesis.
static bool wraps_type(Strings words, Lexer rest)
{
    Strings types = STRINGS("void", "bool", "char", "int", "long", "unsigned", "float", "double",
                            "class", "struct", "template");
    lexer_next_in_directive(&rest);
    Token parameter = lexer_next_in_directive(&rest), previous = lexer_next_in_directive(&rest);
    if (parameter.kind != TOKEN_WORD || !token_is(previous, ")"))
        return false;
    EACH (type, types)
        if (strings_contain(words, type))
            return false;
    bool is_used = false;
    for (Token token; (token = lexer_next_in_directive(&rest)).kind; previous = token) {
        bool is_parameter = token_is(token, words.items[0]);
        if (token_is(token, "#") || (is_parameter && token_is(previous, "(")))
            return false;
        is_used |= is_parameter;
    }
    return is_used;
}

static bool mentions(Strings words, const char *part)
{
    return vec_any(words, word, strstr(word, part));
}

static Define read_define(Arena *arena, Token name, Lexer rest)
{
    Lexer lexer = rest;
    Token token = lexer_next_in_directive(&lexer), previous = {.text = ""};
    Define define = {.name = token_copy(arena, name),
                     .words = read_words(arena, token, lexer),
                     .has_parameters = token_is(token, "(") && token.offset == token_end(name),
                     .is_simple = true};
    define.is_specifier = token.kind && (!define.has_parameters || wraps_type(define.words, rest));
    define.exports = mentions(define.words, "dllexport");
    define.imports = mentions(define.words, "dllimport");
    for (; token.kind; previous = token, token = lexer_next_in_directive(&lexer)) {
        bool opens_attribute = token_is(previous, "[") && token_is(token, "[");
        define.has_attribute |= opens_attribute || token_is(token, "alignas");
        define.has_semicolon |= token_is(token, ";");
        define.is_specifier &= !token_is_sign(token, "{;");
        if (token_is(token, "\"default\"") || token_is(token, "\"protected\""))
            define.exports |= mentions(define.words, "visibility");
        if (token_is(previous, ";") || token_is(token, "{") || token_is(token, "template") ||
            token_is(token, "public") || token_is(token, "protected") ||
            token_is(token, "private") || opens_attribute ||
            (token_is(previous, "extern") && token.kind == TOKEN_LITERAL))
            define.is_simple = false;
    }
    return define;
}

// Reads on from a `#`. `open` holds the latest branch of each conditional that is open.
static void read_directive(Arena *arena, Lexer *lexer, Conditions *open, Directives *found)
{
    Token name = lexer_next_in_directive(lexer), operand = lexer_next_in_directive(lexer);
    bool is_include = (token_is(name, "include") || token_is(name, "import")) &&
                      (*operand.text == '"' || *operand.text == '<');
    const char *file = is_include ? read_file_name(arena, lexer, operand) : NULL;
    Lexer rest = *lexer;
    while (lexer_next_in_directive(lexer).kind)
        continue;

    const Condition *latest = open->count ? vec_last(*open) : NULL;
    if (latest && (token_starts(name, "el") || token_is(name, "endif")))
        open->items[--open->count]->end = lexer->at;
    if (is_include) {
        vec_push(arena, &found->includes,
                 (Include){file, *operand.text == '<', lexer->at, latest, NULL});
    } else if (token_is(name, "define") && operand.kind == TOKEN_WORD) {
        vec_push(arena, &found->defines, read_define(arena, operand, rest));
        vec_last(found->defines).condition = latest;
        vec_last(found->defines).end = lexer->at;
    } else if (token_starts(name, "if") || token_starts(name, "el")) {
        Condition *condition = NEW(arena, Condition);
        *condition = (Condition){read_words(arena, operand, rest), latest, lexer->at, lexer->size};
        vec_push(arena, open, condition);
        vec_push(arena, &found->conditions, condition);
    } else if (token_is(name, "include")) {
        found->includes_by_macro = true;
    } else if (token_is(operand, "once")) {
        found->once_end = lexer->at;
    }
}

Directives directives_read(Arena *arena, Lexer lexer)
{
    Directives found = {0};
    Conditions open = {0};
    for (Token token; (token = lexer_next(&lexer)).kind;) {
        if (token.opens_directive)
            read_directive(arena, &lexer, &open, &found);
        else if (token_is(token, "class") || token_is(token, "namespace") ||
                 token_is(token, "template") ||
                 (token_is(token, ":") && lexer.at < lexer.size && token.text[1] == ':'))
            found.looks_like_cxx = true;
    }
    return found;
}

bool directives_always_include(const Directives *directives, const Include *include)
{
    const Condition *test = include->condition;
    const Define *first = directives->defines.count ? &directives->defines.items[0] : NULL;
    return !test || (first && first->condition == test && !test->previous &&
                     strings_contain(test->words, first->name));
}

const Condition *directives_branch_at(const Directives *directives, size_t offset)
{
    const Condition *found = NULL;
    EACH (branch, directives->conditions)
        if (branch->start <= offset && offset < branch->end)
            found = branch;
    return found;
}

void directives_add_aliases(Arena *arena, Defines defines, Map *macros)
{
    for (bool grew = true; grew;) {
        grew = false;
        EACH_REF (define, defines)
            EACH (word, define->words) {
                const char *origin = map_get(macros, word), *known = map_get(macros, define->name);
                if (!origin || (known && (!*known || text_equal(known, origin))))
                    continue;
                map_put(arena, macros, define->name, (void *)(known ? "" : origin));
                grew = true;
            }
    }
}
