// Finds where export macros are used, by name and not by effect: on Linux they all expand to the
// same attribute, or to nothing. Given
//
//     #define NET_API  BASE_API
//     #define HOOK(f)  NET_API void f(void)
//
// a use of NET_API is a mark of BASE_API that a repair can replace, and a use of HOOK is one that
// it cannot.
#include "source/reader.h"

typedef struct {
    const char *macro; // the one export macro in the expansion, or NULL
    bool is_whole;     // the expansion holds nothing else
} Meaning;

typedef struct {
    CXCursor definition;
    bool is_studied;
    Meaning meaning;
} Macro;

typedef struct {
    ClangReader *reader;
    Map macros;  // as defined at this point
    Map claimed; // the export macros, to their own names
} Table;

// All that follows the macro's name, its parameters included.
static Strings definition_words(const ClangReader *reader, CXCursor definition)
{
    const Clang *clang = reader->clang;
    CXToken *tokens = NULL;
    unsigned count = 0;
    Strings words = {0};
    clang->tokenize(reader->unit, clang->getCursorExtent(definition), &tokens, &count);
    for (unsigned i = 1; i < count; i++)
        vec_push(reader->scratch, &words,
                 libclang_text(reader->scratch, clang,
                               clang->getTokenSpelling(reader->unit, tokens[i])));
    clang->disposeTokens(reader->unit, tokens, count);
    return words;
}

static Meaning meaning_of(Table *table, const char *name)
{
    Macro *macro = map_get(&table->macros, name);
    if (!macro || macro->is_studied)
        return macro ? macro->meaning : (Meaning){0};
    macro->is_studied = true; // first, since a macro may name itself

    Strings words = definition_words(table->reader, macro->definition);
    Meaning found = {0};
    bool is_ambiguous = false;
    EACH (word, words) {
        Meaning inner = meaning_of(table, word);
        is_ambiguous |= inner.macro && found.macro && inner.macro != found.macro;
        if (inner.macro)
            found = (Meaning){inner.macro, inner.is_whole && words.count == 1};
    }
    const char *own = map_get(&table->claimed, name);
    if (own && !found.is_whole)
        macro->meaning = (Meaning){own, true};
    else if (!is_ambiguous)
        macro->meaning = found;
    return macro->meaning;
}

// `#ifdef NAME` counts as a use for libclang.
static bool is_in_directive(const Opened *file, size_t offset)
{
    size_t start = offset;
    for (; start > 0; start--) {
        if (file->text[start - 1] != '\n')
            continue;
        size_t end = start - 1 - (start > 1 && file->text[start - 2] == '\r');
        if (!end || file->text[end - 1] != '\\')
            break;
    }
    return lexer_next(&(Lexer){file->text, offset, .at = start}).opens_directive;
}

static void read_use(Table *table, CXCursor use)
{
    ClangReader *reader = table->reader;
    Position at = cursor_position(reader, use);
    if (!at.file || !at.file->input.is_recorded)
        return;
    // A header that is included twice repeats its offsets.
    if (at.file->marks.count && vec_last(at.file->marks).offset >= at.offset)
        return;
    const char *name = cursor_spelling(reader, use);
    Meaning meaning = meaning_of(table, name);
    if (!meaning.macro || is_in_directive(at.file, at.offset))
        return;
    vec_push(reader->scratch, &at.file->marks,
             (Mark){meaning.macro, at.offset, meaning.is_whole ? strlen(name) : 0});
    at.file->input.marks++;
}

void read_marks(ClangReader *reader, Cursors top)
{
    Table table = {.reader = reader};
    EACH (name, reader->request->survey->macros)
        map_put(reader->scratch, &table.claimed, name, (void *)name);
    EACH (cursor, top) {
        if (cursor.kind == CXCursor_MacroExpansion) {
            read_use(&table, cursor);
        } else if (cursor.kind == CXCursor_MacroDefinition) {
            Macro *macro = NEW(reader->scratch, Macro);
            macro->definition = cursor;
            map_put(reader->scratch, &table.macros, cursor_spelling(reader, cursor), macro);
        }
    }
}
