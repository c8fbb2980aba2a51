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

static void note_definer(Survey *survey, File *file, const char *macro)
{
    Files *definers = MAP_VALUE(survey->arena, &survey->defined, macro, Files);
    if (!definers->count || vec_last(*definers) != file)
        vec_push(survey->arena, definers, file);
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
                note_definer(survey, file, define.name);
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

// Adds the macros that those in the set are defined through, at any depth.
static void add_ingredients(Arena *arena, Defines defines, Map *macros)
{
    for (size_t known = 0; known < macros->count;) {
        known = macros->count;
        EACH_REF (define, defines)
            if (map_get(macros, define->name))
                EACH (word, define->words)
                    map_add(arena, macros, word);
    }
}

static bool is_switched_by(const Define *define, const Map *switches)
{
    for (const Condition *test = define->condition; test; test = test->previous)
        EACH (word, test->words)
            if (map_get(switches, word))
                return true;
    return false;
}

// The project's macros that can both export and import, and have nothing to do with any library's.
static void find_unowned_macros(Survey *survey, Arena *scratch, Defines defines,
                                const Map *switches)
{
    Map exporting = {0}, owned = {0};
    EACH (macro, survey->macros)
        map_add(scratch, &owned, macro);
    EACH_REF (define, defines) {
        if (define->exports)
            map_add(scratch, &exporting, define->name);
        if (define->imports)
            map_add(survey->arena, &survey->importing, define->name);
        if (is_switched_by(define, switches))
            map_add(scratch, &owned, define->name);
    }
    directives_add_aliases(scratch, defines, &exporting);
    directives_add_aliases(survey->arena, defines, &survey->importing);
    directives_add_aliases(scratch, defines, &owned);
    add_ingredients(scratch, defines, &owned);
    EACH_REF (define, defines)
        if (map_get(&exporting, define->name) && map_get(&survey->importing, define->name) &&
            !map_get(&owned, define->name))
            vec_push(survey->arena, &survey->macros, define->name);
}

// A header that is generated for ELF has no dllimport in it, but keeps the switch that would choose
// it: `#ifdef net_EXPORTS`.
static void note_generated(Survey *survey, const File *file, Define *define)
{
    const Model *model = survey->model;
    if (!define->exports || !path_below(model->build_dir, file->path) ||
        path_below(model->build_dir, model->source_dir))
        return;
    for (const Condition *test = define->condition; test; test = test->previous)
        if (test->words.count == 1 && text_ends(test->words.items[0], "_EXPORTS")) {
            map_put(survey->arena, &survey->generated, define->name, (void *)test->words.items[0]);
            define->imports = true;
        }
}

static void add_api(Survey *survey, Arena *scratch, Api api, Map *switches)
{
    if (api.macro)
        vec_push(survey->arena, &survey->macros, api.macro);
    if (api.define)
        map_add(scratch, switches, api.define);
}

static void find_export_macros(Survey *survey)
{
    const Model *model = survey->model;
    Arena scratch = {0};
    Map switches = {0};
    EACH (target, model->targets) {
        add_api(survey, &scratch, target->api, &switches);
        EACH (part, target->parts)
            add_api(survey, &scratch, part->api, &switches);
    }
    Defines all = {0}, specifiers = {0};
    EACH (file, survey->files) {
        bool is_own = model_contains(model, file->path);
        vec_append(&scratch, &all, file->directives.defines);
        EACH (define, file->directives.defines)
            if (is_own && define.is_specifier) {
                note_generated(survey, file, &define);
                vec_push(&scratch, &specifiers, define);
            }
    }
    find_unowned_macros(survey, &scratch, specifiers, &switches);
    strings_sort_unique(&survey->macros);
    EACH (macro, survey->macros)
        map_add(survey->arena, &survey->marking, macro);
    directives_add_aliases(survey->arena, all, &survey->marking);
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

    // C goes first, so that a header which C and C++ share is known to be C.
    for (Language language = LANGUAGE_C; language < LANGUAGE_ASM; language++)
        read_sources(survey, language);
    read_public_headers(survey);
    return survey;
}

void survey_find_marks(Survey *survey)
{
    find_export_macros(survey);
    Tasks tasks = {survey->files.count, count_marks, survey, survey->jobs, NULL};
    parallel_run(survey->arena, tasks, &(Diags){.arena = survey->arena});
}

File *survey_find(const Survey *survey, const char *path)
{
    void *known = map_get(&survey->by_path, path);
    return known == survey ? NULL : known;
}

const Define *survey_definition(const File *file, const char *macro)
{
    EACH_REF (define, file->directives.defines)
        if (text_equal(define->name, macro))
            return define;
    return NULL;
}

File *survey_source(Survey *survey, const Source *source)
{
    if (!source || !source->compile || source->compile->language == LANGUAGE_ASM)
        return NULL;
    return survey_find(survey, model_source_path(survey->arena, survey->model, source->path));
}

Files survey_closure(Arena *arena, Survey *survey, File *file)
{
    return survey_closure_of_all(arena, survey, (Files){&file, 1, 0});
}

Files survey_closure_of_all(Arena *arena, Survey *survey, Files roots)
{
    Files files = {0};
    survey->walks++;
    EACH (root, roots) {
        root->visit = survey->walks;
        vec_push(arena, &files, root);
    }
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
