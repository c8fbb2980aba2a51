#include "source/survey.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/path.h"

static void read_directives(void *context, size_t index, Worker worker)
{
    File *file = ((File **)context)[index];
    Arena scratch = {0};
    file->directives = directives_read(worker.arena, lexer_open(&scratch, file->path));
    arena_free(&scratch);
}

// `by_path` holds the survey itself for a path where there is no file.
static File *add_file(Survey *survey, const char *path, const Dialect *dialect,
                      const Source *source)
{
    void *known = map_get(&survey->by_path, path);
    if (known)
        return known == survey ? NULL : known;
    path = text_copy(survey->arena, path);
    const char *real =
        file_exists(path) && !file_is_folder(path) ? file_real_path(survey->arena, path) : NULL;
    File *file = real ? survey_find(survey, real) : NULL;
    if (real && !file) {
        file = NEW(survey->arena, File);
        *file = (File){.index = survey->files.count,
                       .path = real,
                       .folder = path_folder(survey->arena, path),
                       .source = source,
                       .dialect = dialect};
        vec_push(survey->arena, &survey->files, file);
        map_put(survey->arena, &survey->by_path, real, file);
    }
    map_put(survey->arena, &survey->by_path, path, file ? (void *)file : survey);
    return file;
}

static File *search(Survey *survey, Strings folders, const char *name, const File *includer)
{
    char path[4096];
    EACH (folder, folders) {
        int length = path_is_absolute(name) ? snprintf(path, sizeof path, "%s", name)
                                            : snprintf(path, sizeof path, "%s/%s", folder, name);
        File *file = length < (int)sizeof path
                         ? add_file(survey, path, includer->dialect, includer->source)
                         : NULL;
        if (file)
            return file;
    }
    return NULL;
}

static File *resolve(Survey *survey, const File *includer, const char *name, bool angled)
{
    File *file = angled ? NULL : search(survey, STRINGS(includer->folder), name, includer);
    if (!file && !angled)
        file = search(survey, includer->dialect->quote_folders, name, includer);
    return file ? file : search(survey, includer->dialect->folders, name, includer);
}

// Reads the files from `first` on, level by level, until they include no new one.
static void read_new_files(Survey *survey, size_t first)
{
    while (first < survey->files.count) {
        size_t end = survey->files.count;
        Tasks tasks = {end - first, read_directives, survey->files.items + first, survey->jobs,
                       "Finding headers"};
        parallel_run(survey->arena, tasks, &(Diags){.arena = survey->arena});
        for (; first < end; first++) {
            File *file = survey->files.items[first];
            Strings forced = file->is_source ? file->dialect->forced : (Strings){0};
            EACH (name, forced)
                vec_push(survey->arena, &file->directives.includes, (Include){.name = name});
            EACH (condition, file->directives.conditions)
                EACH (word, condition->words)
                    map_add(survey->arena, &survey->tested, word);
            EACH (define, file->directives.defines)
                map_add(survey->arena, &survey->defined, define.name);
            EACH_REF (include, file->directives.includes)
                include->file = resolve(survey, file, include->name, include->angled);
        }
    }
}

File *survey_read(Survey *survey, const Dialect *dialect, const char *path)
{
    size_t first = survey->files.count;
    File *file = add_file(survey, path, dialect, NULL);
    read_new_files(survey, first);
    return file;
}

File *survey_resolve(Survey *survey, const File *from, const char *name)
{
    size_t first = survey->files.count;
    File *file = resolve(survey, from, name, false);
    read_new_files(survey, first);
    return file;
}

static void read_sources(Survey *survey, Language language)
{
    size_t first = survey->files.count;
    EACH (image, survey->model->images)
        EACH_REF (source, image->sources) {
            if (!source->compile || source->compile->language != language)
                continue;
            File *file =
                add_file(survey, model_source_path(survey->arena, survey->model, source->path),
                         &survey->dialects[source->compile->index], source);
            if (file && file->source == source)
                file->is_source = true;
        }
    read_new_files(survey, first);
}

static void read_public_headers(Survey *survey)
{
    size_t first = survey->files.count;
    EACH (target, survey->model->targets) {
        const Dialect *dialect =
            target->headers.count ? survey_header_dialect(survey, target, LANGUAGE_CXX) : NULL;
        EACH (header, target->headers)
            if (dialect)
                add_file(survey, model_source_path(survey->arena, survey->model, header), dialect,
                         NULL);
    }
    read_new_files(survey, first);
}

static void find_marking_macros(Survey *survey)
{
    EACH (macro, survey->macros)
        map_add(survey->arena, &survey->marking, macro);
    Arena scratch = {0};
    Defines defines = {0};
    EACH (file, survey->files)
        vec_append(&scratch, &defines, file->directives.defines);
    directives_add_aliases(survey->arena, defines, &survey->marking);
    arena_free(&scratch);
}

// A source's own macro on something that it defines cannot be wrong.
static bool marks_own_definition(const File *file, const char *macro, Lexer rest)
{
    return file->is_source && text_equal(macro, file->source->part->api.macro) &&
           token_is(lexer_find(&rest, ";{"), "{");
}

static void count_marks(void *context, size_t index, Worker worker)
{
    const Survey *survey = context;
    File *file = survey->files.items[index];
    Arena scratch = {0};
    Buffer word = {.arena = &scratch};
    Lexer lexer = lexer_open(&scratch, file->path);
    for (const char *name; (name = lexer_next_word(&lexer, &word));)
        if (map_get(&survey->marking, name)) {
            vec_push(worker.arena, &file->uses,
                     (MacroUse){text_copy(worker.arena, name), lexer.at});
            file->marks += !marks_own_definition(file, name, lexer);
        }
    arena_free(&scratch);
}

Survey *survey_scan(Arena *arena, const Model *model, unsigned jobs)
{
    Survey *survey = NEW(arena, Survey);
    *survey = (Survey){.arena = arena, .model = model, .jobs = jobs};
    survey->dialects = NEW_ARRAY(arena, Dialect, model->compiles.count);
    EACH (compile, model->compiles)
        survey->dialects[compile->index] = dialect_read(arena, compile);
    EACH (target, model->targets) {
        if (target->api.macro)
            vec_push(arena, &survey->macros, target->api.macro);
        EACH (part, target->parts)
            if (part->api.macro)
                vec_push(arena, &survey->macros, part->api.macro);
    }
    strings_sort_unique(&survey->macros);

    // C goes first, so that a header which C and C++ share is known to be C.
    for (Language language = LANGUAGE_C; language < LANGUAGE_ASM; language++)
        read_sources(survey, language);
    read_public_headers(survey);

    find_marking_macros(survey);
    Tasks tasks = {survey->files.count, count_marks, survey, jobs, NULL};
    parallel_run(arena, tasks, &(Diags){.arena = arena});
    return survey;
}

File *survey_find(const Survey *survey, const char *path)
{
    void *known = map_get(&survey->by_path, path);
    return known == survey ? NULL : known;
}

File *survey_source(Survey *survey, const Source *source)
{
    if (!source || !source->compile || source->compile->language == LANGUAGE_ASM)
        return NULL;
    return survey_find(survey, model_source_path(survey->arena, survey->model, source->path));
}

Files survey_closure(Arena *arena, Survey *survey, File *file)
{
    Files files = {0};
    file->visit = ++survey->walks;
    vec_push(arena, &files, file);
    for (size_t i = 0; i < files.count; i++) {
        const File *includer = files.items[i];
        EACH (include, includer->directives.includes)
            if (include.file && include.file->visit != survey->walks) {
                include.file->visit = survey->walks;
                vec_push(arena, &files, include.file);
            }
    }
    return files;
}

const Compile *survey_source_compile(const Target *target, Language language)
{
    EACH (image, target->images)
        EACH (source, image->sources)
            if (source.compile && source.compile->language == language)
                return source.compile;
    return NULL;
}

const Dialect *survey_header_dialect(const Survey *survey, const Target *target, Language language)
{
    const Language choices[] = {language, LANGUAGE_CXX, LANGUAGE_C, LANGUAGE_CUDA, LANGUAGE_HIP};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        const Compile *compile = target->header_compiles[choices[i]];
        if (compile || (compile = survey_source_compile(target, choices[i])))
            return &survey->dialects[compile->index];
    }
    return NULL;
}
