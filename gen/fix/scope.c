// Makes sure that a macro is defined where it is about to be used. It is not enough that one source
// happens to have included its header first: the edited file must get it by itself.
#include "base/path.h"
#include "fix/draft.h"

static bool include_provides(Draft *draft, const File *file, File *included, const char *macro)
{
    Files files = survey_closure(draft->arena, draft->index->survey, included);
    // Parsing the defining source shows which includes the conditions let in, if it reaches this
    // file. If not, trust the text.
    bool is_parsed = index_sees(draft->index, draft->source, file->path);
    EACH (other, files)
        if (survey_definition(other, macro) &&
            (!is_parsed || index_sees(draft->index, draft->source, other->path)))
            return true;
    return false;
}

// Whether `earlier` is compiled whenever `offset` is: no branch of an #if ends between them.
static bool always_precedes(const File *file, size_t earlier, size_t offset)
{
    EACH (branch, file->directives.conditions)
        if (branch->start < earlier && earlier < branch->end && branch->end <= offset)
            return false;
    return earlier <= offset;
}

// Whether the text before `offset` defines the macro, uses it, or includes what defines it.
static bool is_defined_at(Draft *draft, const File *file, size_t offset, const char *macro)
{
    const Define *define = survey_definition(file, macro);
    if (define && define->end <= offset)
        return true;
    for (size_t i = 0; i < file->uses.count && file->uses.items[i].end <= offset; i++)
        if (text_equal(file->uses.items[i].macro, macro) &&
            always_precedes(file, file->uses.items[i].end, offset))
            return true;
    EACH (include, file->directives.includes)
        if (include.file && include.end && always_precedes(file, include.end, offset) &&
            include_provides(draft, file, include.file, macro))
            return true;
    return false;
}

// The start of the first line from `from` on that is outside any comment and no later than `next`.
// With `after_gap`, the last such line that follows an empty one. SIZE_MAX if there is none.
static size_t line_before(const PatchedFile *patched, size_t from, Token next, bool after_gap)
{
    const char *text = patched->text;
    size_t found = SIZE_MAX;
    for (size_t at = from + 1; at <= next.offset; at++) {
        if (text[at - 1] != '\n' ||
            lexer_next(&(Lexer){text, patched->size, .at = at}).offset != next.offset)
            continue;
        if (!after_gap)
            return at;
        size_t end = at - 1 - (at > 1 && text[at - 2] == '\r');
        if (end && text[end - 1] == '\n')
            found = at;
    }
    return found;
}

// The #define of an include guard: its condition tests it, and lasts to the end of the code.
static const Define *find_guard(const PatchedFile *patched, const File *file)
{
    EACH_REF (define, file->directives.defines) {
        const Condition *test = define->condition;
        if (test && !test->previous && strings_contain(test->words, define->name) &&
            !lexer_next_code(&(Lexer){patched->text, patched->size, .at = test->end}).kind)
            return define;
    }
    return NULL;
}

// After the last of the opening includes that no condition governs; failing that, after the include
// guard; failing that, after the opening comment.
static size_t include_spot(const PatchedFile *patched, const File *file)
{
    Lexer top = {patched->text, patched->size, .at = 0}, lexer = top;
    size_t code = lexer_next_code(&lexer).offset, after = file->directives.once_end;
    const Define *guard = find_guard(patched, file);
    if (guard && guard->end > after)
        after = guard->end;
    after = after < code ? after : 0;
    EACH (include, file->directives.includes)
        if (after < include.end && include.end < code &&
            (!include.condition || (guard && include.condition == guard->condition)))
            after = include.end;
    top.at = after;
    size_t spot = line_before(patched, after ? after - 1 : 0, lexer_next(&top), !after);
    return spot == SIZE_MAX ? lexer_bom_size(patched->text, patched->size) : spot;
}

bool scope_takes_arguments(Draft *draft, const char *macro)
{
    const File *header = strings_contain(draft->index->survey->macros, macro)
                             ? index_defining_header(draft->index, draft->source, macro)
                             : NULL;
    return header && survey_definition(header, macro)->has_parameters;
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
        EACH (include, file->directives.includes)
            if (include.file == header && !path_is_absolute(include.name))
                vec_push(draft->arena, &known, include);
    EACH (include, known)
        if (leads_to(draft, from, include.name, header))
            return text_format(draft->arena, include.angled ? "<%s>" : "\"%s\"", include.name);
    const char *shortest = NULL;
    EACH (folder, from->dialect->folders) {
        const char *name = path_below(folder, header->path);
        if (leads_to(draft, from, name, header) && (!shortest || strlen(name) < strlen(shortest)))
            shortest = name;
    }
    if (shortest)
        return text_format(draft->arena, "\"%s\"", shortest);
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

bool scope_provide(Draft *draft, PatchedFile *patched, size_t offset, const char *macro)
{
    Survey *survey = draft->index->survey;
    const Dialect *dialect = &survey->dialects[draft->source->compile->index];
    const File *file = survey_read(survey, dialect, patched->path);
    if (!strings_contain(survey->macros, macro) || dialect_defines(dialect, macro) ||
        is_defined_at(draft, file, offset, macro))
        return true;
    const File *header = index_defining_header(draft->index, draft->source, macro);
    const char *name = declared_include(draft, file, macro);
    if (!name && header)
        name = spell_include(draft, file, header);
    if (!name)
        return draft_refuse(draft, "no header that %s can include defines %s",
                            draft_short_path(draft, patched->path), macro);
    // cleave installs the headers that it generates.
    bool is_unlisted = header && !header_macro_owner(survey->model, macro).api.header &&
                       draft_header_owner(draft, patched->path) &&
                       !draft_header_owner(draft, header->path);
    size_t spot = include_spot(patched, file);
    const char *line =
        text_format(draft->arena, "#include %s%s", name, patched_newline(patched, spot));
    vec_push(draft->arena, &draft->proposals,
             (Proposal){patched,
                        {spot, 0, line},
                        text_concat(draft->arena, "include ", name),
                        is_unlisted ? draft_short_path(draft, header->path) : NULL});
    return true;
}
