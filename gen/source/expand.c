// Asks libclang's preprocessor what a macro expands to at some place in a file. It is given a copy
// of the file with this at that place, and the answer comes back as an error:
//
//     _Pragma("GCC error \"cleave: \" CLEAVE_TEXT(NET_API)")
//
// For Windows there are no system headers to read, and an export macro needs none.
#include "base/file.h"
#include "source/parse.h"

#define LABEL "cleave: "

typedef struct {
    const File *main;       // the file to compile
    const Dialect *dialect; // and how
    Language language;
    const char *path; // the place, in a file that `main` is or includes
    size_t offset;    // SIZE_MAX for the end
    const char *use;  // the macro, with any arguments
    Audience audience;
} Question;

static Strings arguments_for(Index *index, Arena *arena, Question question)
{
    ParseRequest request = {index->clang, index->survey, question.dialect,
                            .language = question.language};
    bool is_foreign =
        question.audience == FOR_WINDOWS && !model_rules(index->survey->model)->needs_dllimport;
    if (!is_foreign)
        jobs_probe(index, &request);
    Strings arguments =
        dialect_arguments(arena, question.dialect, question.language, request.probed);
    Strings own = STRINGS("-Udllimport", "-DCLEAVE_QUOTE(...)=#__VA_ARGS__",
                          "-DCLEAVE_TEXT(...)=CLEAVE_QUOTE(__VA_ARGS__)");
    Strings windows = STRINGS("-target", "x86_64-pc-windows-msvc", "-nostdinc");
    vec_append(arena, &arguments, own);
    if (is_foreign)
        vec_append(arena, &arguments, windows);
    return arguments;
}

static const char *find_answer(Index *index, CXTranslationUnit unit)
{
    const Clang *clang = index->clang;
    const char *answer = NULL;
    Arena scratch = {0};
    for (unsigned i = 0, count = clang->getNumDiagnostics(unit); i < count && !answer; i++) {
        CXDiagnostic diagnostic = clang->getDiagnostic(unit, i);
        answer = text_after(
            libclang_text(&scratch, clang, clang->getDiagnosticSpelling(diagnostic)), LABEL);
        clang->disposeDiagnostic(diagnostic);
    }
    answer = answer ? text_copy(index->arena, answer) : NULL;
    arena_free(&scratch);
    return answer;
}

// NULL if the preprocessor does not come to the place.
static const char *ask(Index *index, Question question)
{
    const Clang *clang = index->clang;
    Arena scratch = {0};
    Lexer file = lexer_open(&scratch, question.path);
    size_t offset = question.offset < file.size ? question.offset : file.size;
    Buffer text = {.arena = &scratch};
    buffer_add_bytes(&text, file.text, offset);
    buffer_printf(&text, "\n_Pragma(\"GCC error \\\"" LABEL "\\\" CLEAVE_TEXT(%s)\")\n",
                  question.use);
    buffer_add_bytes(&text, file.text + offset, file.size - offset);

    struct CXUnsavedFile copy = {question.path, text.data, text.size};
    Strings arguments = arguments_for(index, &scratch, question);
    CXIndex parser = clang->createIndex(0, 0);
    CXTranslationUnit unit = NULL;
    clang->parseTranslationUnit2(
        parser, question.main->path, arguments.items, (int)arguments.count, &copy, 1,
        CXTranslationUnit_SkipFunctionBodies | CXTranslationUnit_KeepGoing, &unit);
    const char *answer = unit ? find_answer(index, unit) : NULL;
    clang->disposeTranslationUnit(unit);
    clang->disposeIndex(parser);
    arena_free(&scratch);
    return answer;
}

// Sources that compile alike get one answer, unless one of them defines what some #if asks about.
static bool sets_switches(const Survey *survey, const File *source)
{
    return vec_any(source->directives.defines, define, map_get(&survey->tested, define.name));
}

static const char *expand(Index *index, const Source *source, const char *macro, Audience audience)
{
    Survey *survey = index->survey;
    const File *file = survey_source(survey, source),
               *header = index_defining_header(index, source, macro);
    bool has_parameters = header && survey_definition(header, macro)->has_parameters;
    Question question = {file,
                         &survey->dialects[source->compile->index],
                         source->compile->language,
                         file->path,
                         SIZE_MAX,
                         text_concat(index->arena, macro, has_parameters ? "(int)" : ""),
                         audience};
    const char *text = ask(index, question);
    if (header && text_equal(text, question.use)) {
        question.main = header;
        question.path = header->path;
        text = ask(index, question);
    }
    return text_equal(text, question.use) ? NULL : text;
}

const char *index_macro_text(Index *index, const Source *source, const char *macro,
                             Audience audience)
{
    const File *file = survey_source(index->survey, source);
    if (!file)
        return NULL;
    const char *key =
        text_format(index->arena, "%d %s %zu %s", (int)audience, macro, source->compile->index,
                    sets_switches(index->survey, file) ? file->path : "");
    const char **known = map_get(&index->expansions, key);
    if (!known) {
        known = NEW(index->arena, const char *);
        *known = expand(index, source, macro, audience);
        map_put(index->arena, &index->expansions, key, known);
    }
    return *known;
}

const char *index_windows_text(Index *index, const Declaration *declaration, const char *macro)
{
    Survey *survey = index->survey;
    const File *file = survey_find(survey, declaration->file);
    if (!file)
        return NULL;
    // Through a source, since a header for one platform is often left out by its includer.
    const File *source = survey_source(survey, file->source);
    Language language = source ? file->source->compile->language : file->dialect->compile->language;
    const Condition *branch = directives_branch_at(&file->directives, declaration->start);
    const char *key =
        text_format(index->arena, "%s %s %zu", macro, file->path, branch ? branch->start : 0);
    const char **known = map_get(&index->expansions, key);
    if (!known) {
        map_put(index->arena, &index->expansions, key, known = NEW(index->arena, const char *));
        *known = ask(index, (Question){source ? source : file, file->dialect, language, file->path,
                                       declaration->start, macro, FOR_WINDOWS});
    }
    return *known;
}
