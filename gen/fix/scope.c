// Makes sure that a macro is defined where it is about to be used. It is not enough that one source
// happens to have included its header first: the edited file must get it by itself.
#include "base/path.h"
#include "base/tree.h"
#include "fix/draft.h"
#include "source/directives.h"

static const Define *definition_in(const File *file, const char *macro)
{
    EACH_REF (define, file->defines)
        if (text_equal(define->name, macro))
            return define;
    return NULL;
}

static bool include_provides(Draft *draft, const File *file, size_t offset, const char *macro)
{
    EACH (include, file->includes) {
        if (include.offset != offset || !include.file)
            continue;
        Files files = survey_closure(draft->arena, draft->index->survey, include.file);
        // Parsing the defining source shows which includes the conditions let in, if it reaches
        // this file. If not, trust the text.
        bool is_parsed = index_sees(draft->index, draft->source, file->path);
        EACH (other, files)
            if (definition_in(other, macro) &&
                (!is_parsed || index_sees(draft->index, draft->source, other->path)))
                return true;
    }
    return false;
}

// A directive, or a use of a macro.
typedef struct {
    size_t offset;
    bool is_use;
    DirectiveKind kind;
    Token operand;
} Landmark;

typedef VEC(Landmark) Outline;

// Each directive, and the first use of the macro after each. A file may get thousands of edits, and
// is read only once for them all.
static Outline outline_of(Draft *draft, const Document *document, const char *macro)
{
    const char *key = text_format(draft->arena, "%s %s", macro, document->path);
    Outline *outline = map_get(draft->outlines, key);
    if (outline)
        return *outline;
    outline = NEW(draft->arena, Outline);
    map_put(draft->arena, draft->outlines, key, outline);
    Lexer lexer = {document->text, document->size, .at = 0};
    for (Token token; (token = lexer_next(&lexer)).kind;) {
        if (token.opens_directive) {
            Directive directive = directive_read(&lexer);
            vec_push(draft->arena, outline,
                     (Landmark){token.offset, false, directive.kind, directive.operand});
        } else if (token_is(token, macro) && !(outline->count && vec_last(*outline).is_use)) {
            vec_push(draft->arena, outline, (Landmark){token.offset, .is_use = true});
        }
    }
    return *outline;
}

// Whether the text before `offset` uses the macro, defines it, or includes what does. What a closed
// branch of an #if includes does not count.
static bool is_defined_at(Draft *draft, const Document *document, size_t offset, const char *macro)
{
    const File *file = survey_find(draft->index->survey, document->path);
    Outline outline = outline_of(draft, document, macro);
    size_t depth = 1, found_depth = 0;
    EACH_REF (next, outline) {
        if (next->offset >= offset)
            break;
        if (next->kind == DIRECTIVE_DEFINE && token_is(next->operand, macro))
            return true;
        if (next->kind == DIRECTIVE_IF) {
            depth++;
        } else if (next->kind == DIRECTIVE_ELSE || next->kind == DIRECTIVE_ENDIF) {
            found_depth = found_depth < depth ? found_depth : 0;
            depth -= next->kind == DIRECTIVE_ENDIF;
        } else if (!found_depth &&
                   (next->is_use || (next->kind == DIRECTIVE_INCLUDE && file &&
                                     include_provides(draft, file, next->operand.offset, macro)))) {
            found_depth = depth;
        }
    }
    return found_depth;
}

static bool is_defined_by_flags(Draft *draft, const char *macro)
{
    const File *source = survey_source(draft->index->survey, draft->source);
    const char *flag = text_format(draft->arena, "-D%s=", macro);
    EACH (given, source->dialect->flags)
        if (text_starts(given, flag))
            return true;
    return false;
}

// The start of the first line from `from` on that is outside any comment and no later than `next`.
// With `after_gap`, the last such line that follows an empty one. SIZE_MAX if there is none.
static size_t line_before(const Document *document, size_t from, Token next, bool after_gap)
{
    const char *text = document->text;
    size_t found = SIZE_MAX;
    for (size_t at = from + 1; at <= next.offset; at++) {
        if (text[at - 1] != '\n' ||
            lexer_next(&(Lexer){text, document->size, .at = at}).offset != next.offset)
            continue;
        if (!after_gap)
            return at;
        size_t end = at - 1 - (at > 1 && text[at - 2] == '\r');
        if (end && text[end - 1] == '\n')
            found = at;
    }
    return found;
}

// Whether the condition that is open ends with the file, as an include guard does.
static bool is_closed_last(Lexer lexer)
{
    for (size_t depth = 1; depth;) {
        Token token = lexer_next(&lexer);
        if (!token.kind)
            return false;
        DirectiveKind kind = token.opens_directive ? directive_read(&lexer).kind : DIRECTIVE_OTHER;
        depth += kind == DIRECTIVE_IF;
        depth -= kind == DIRECTIVE_ENDIF;
    }
    return !lexer_next_code(&lexer).kind;
}

// After the last of the opening includes that no condition governs; failing that, after the include
// guard; failing that, after the opening comment.
static size_t include_spot(const Document *document, size_t limit)
{
    Lexer lexer = {document->text, document->size, .at = 0};
    Token token = lexer_next(&lexer);
    size_t spot = line_before(document, 0, token, true), depth = 0, guard_depth = 0;
    if (spot == SIZE_MAX)
        spot = lexer_bom_size(document->text, document->size);
    const char *tested = NULL; // the previous directive, if it opened a condition
    size_t tested_length = 0;
    while (token.opens_directive && token.offset < limit) {
        Directive directive = directive_read(&lexer);
        Token operand = directive.operand;
        size_t end = lexer.at;
        bool is_guard = directive.kind == DIRECTIVE_DEFINE && depth == 1 && !guard_depth &&
                        tested && is_closed_last(lexer) &&
                        memmem(tested, tested_length, operand.text, operand.length);
        tested = directive.kind == DIRECTIVE_IF ? token.text : NULL;
        tested_length = end - token.offset;
        depth += directive.kind == DIRECTIVE_IF;
        depth -= directive.kind == DIRECTIVE_ENDIF;
        guard_depth = is_guard ? 1 : guard_depth;
        token = lexer_next(&lexer);
        if (depth == guard_depth &&
            (is_guard || directive.kind == DIRECTIVE_INCLUDE || token_is(operand, "once"))) {
            size_t line = line_before(document, end - 1, token, false);
            spot = line == SIZE_MAX ? spot : line;
        }
    }
    return spot;
}

// A header that nothing includes yet is looked for on the defining source's include path.
static File *search_folders(Draft *draft, const Dialect *dialect, const char *macro)
{
    const Model *model = draft->graph->model;
    Tree tree = {.arena = draft->arena};
    EACH (folder, dialect->folders) {
        Strings paths = {0};
        if (path_below(model->source_dir, folder) || path_below(model->build_dir, folder))
            tree_glob(&tree, draft->arena, folder, "**/*.h*", &paths,
                      &(Diags){.arena = draft->arena});
        EACH (path, paths) {
            File *file = survey_read(draft->index->survey, dialect, path);
            if (file && definition_in(file, macro))
                return file;
        }
    }
    return NULL;
}

static File *find_header(Draft *draft, const char *macro)
{
    const Dialect *dialect = &draft->index->survey->dialects[draft->source->compile->index];
    File *found = NULL;
    EACH (file, draft->index->survey->files)
        if (!file->is_source && definition_in(file, macro) &&
            (!found || index_sees(draft->index, draft->source, file->path)))
            found = file;
    return found ? found : search_folders(draft, dialect, macro);
}

bool scope_takes_arguments(Draft *draft, const char *macro)
{
    const File *header =
        strings_contain(draft->index->survey->macros, macro) ? find_header(draft, macro) : NULL;
    return header && definition_in(header, macro)->has_parameters;
}

static bool leads_to(Draft *draft, const File *from, const char *name, const File *header)
{
    return name && survey_resolve(draft->index->survey, from, name) == header;
}

// As the project's other files spell it, if that works from `from` too.
static const char *spell_include(Draft *draft, const File *from, const File *header)
{
    Includes known = {0};
    EACH (file, draft->index->survey->files)
        EACH (include, file->includes)
            if (include.file == header && !path_is_absolute(include.name))
                vec_push(draft->arena, &known, include);
    EACH (include, known)
        if (leads_to(draft, from, include.name, header))
            return text_format(draft->arena, include.angled ? "<%s>" : "\"%s\"", include.name);
    EACH (folder, from->dialect->folders)
        if (leads_to(draft, from, path_below(folder, header->path), header))
            return text_format(draft->arena, "\"%s\"", path_below(folder, header->path));
    if (draft_protection(draft, header->path))
        return NULL;
    const char *folder = path_folder(draft->arena, from->path);
    return text_format(draft->arena, "\"%s\"", path_relative(draft->arena, folder, header->path));
}

// The header that the model names for the macro, if the file can include it.
static const char *declared_include(Draft *draft, const File *from, const char *macro)
{
    const Part *part = draft->source->part;
    const Api *api = text_equal(part->api.macro, macro) ? &part->api : &part->target->api;
    if (!api->header || !survey_resolve(draft->index->survey, from, api->header))
        return NULL;
    return text_format(draft->arena, "\"%s\"", api->header);
}

bool scope_provide(Draft *draft, Document *document, size_t offset, const char *macro)
{
    Survey *survey = draft->index->survey;
    if (!strings_contain(survey->macros, macro) || is_defined_by_flags(draft, macro) ||
        is_defined_at(draft, document, offset, macro))
        return true;
    const Dialect *dialect = &survey->dialects[draft->source->compile->index];
    const File *header = find_header(draft, macro);
    const File *file = survey_read(survey, dialect, document->path);
    const char *name = declared_include(draft, file, macro);
    if (!name && header)
        name = spell_include(draft, file, header);
    if (!name)
        return draft_refuse(draft, "no header that %s can include defines %s",
                            draft_short_path(draft, document->path), macro);
    size_t spot = include_spot(document, offset);
    const char *line =
        text_format(draft->arena, "#include %s%s", name, document_newline(document, spot));
    vec_push(draft->arena, &draft->proposals,
             (Proposal){document, {spot, 0, line}, text_concat(draft->arena, "include ", name)});
    return true;
}
