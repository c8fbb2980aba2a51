// Decides what to parse. Parsing every source would cost about as much as compiling them again. So
// a library's public headers are parsed together, and a private header is read through one source
// that includes it, which serves for all the other unread headers of that source too.
#include "base/path.h"
#include "base/tree.h"
#include "source/parse.h"

// Enough to share the cost of the headers that they all include, and few enough to keep the cores
// busy and to redo little after an edit.
enum { HEADERS_PER_JOB = 128 };

Index *index_open(Arena *arena, const Model *model, unsigned jobs, const char **problem)
{
    const Clang *clang = libclang_load(arena, problem);
    if (!clang)
        return NULL;
    Index *index = NEW(arena, Index);
    *index = (Index){.arena = arena, .survey = survey_scan(arena, model, jobs), .clang = clang};
    survey_find_marks(index->survey);
    return index;
}

static ParseJob source_job(Index *index, const Source *source)
{
    const char *path = model_source_path(index->arena, index->survey->model, source->path);
    return (ParseJob){.request = {.dialect = &index->survey->dialects[source->compile->index],
                                  .language = source->compile->language,
                                  .source = path}};
}

static Language header_language(const Target *target, const File *header)
{
    const char *extension = path_extension(header->path);
    Language includer = header->source ? header->source->compile->language : LANGUAGE_COUNT;
    if (includer == LANGUAGE_CUDA || includer == LANGUAGE_HIP)
        return includer; // nothing but GPU code includes it
    if (text_equal(extension, ".cuh") && survey_source_compile(target, LANGUAGE_CUDA))
        return LANGUAGE_CUDA;
    if (header->directives.looks_like_cxx || !text_equal(extension, ".h"))
        return LANGUAGE_CXX;
    if (header->source)
        return includer;
    bool is_c =
        survey_source_compile(target, LANGUAGE_C) && !survey_source_compile(target, LANGUAGE_CXX);
    return is_c ? LANGUAGE_C : LANGUAGE_CXX;
}

// A public header that has yet to be parsed without an error.
typedef struct {
    const Target *target;
    File *file;
    bool is_traced;
    size_t job;
    const char *error; // from the first attempt
    bool is_hopeless;  // it includes a file that is nowhere
} PendingHeader;

typedef VEC(PendingHeader) PendingHeaders;

// A header that fails among the others may need what a source includes before it, or may clash
// with one of them.
typedef enum { PARSE_TOGETHER, PARSE_IN_SOURCE, PARSE_ALONE, ATTEMPT_COUNT } Attempt;

static ParseJob header_job(Index *index, const PendingHeader *header, Attempt attempt)
{
    ParseJob job = {0};
    if (attempt == PARSE_IN_SOURCE) {
        job = source_job(index, header->file->source);
    } else {
        job.request.language = header_language(header->target, header->file);
        job.request.dialect =
            survey_header_dialect(index->survey, header->target, job.request.language);
    }
    job.target = header->target;
    job.request.traces = header->is_traced;
    return job;
}

// The index of a job like `wanted` that has room for one more header, added if need be.
static size_t join_job(Index *index, Jobs *jobs, ParseJob wanted, size_t room)
{
    for (size_t i = jobs->count; i-- > 0 && jobs->items[i].target == wanted.target;) {
        const ParseRequest *request = &jobs->items[i].request;
        if (request->language == wanted.request.language && request->headers.count < room &&
            text_equal(request->source, wanted.request.source))
            return i;
    }
    vec_push(index->arena, jobs, wanted);
    return jobs->count - 1;
}

// A header for another platform, or for an optional library, includes what no attempt will find,
// itself or through the headers that it always includes.
static bool includes_absent_file(Survey *survey, const Digest *digest, File *file)
{
    if (file->visit == survey->walks)
        return false;
    file->visit = survey->walks;
    const DigestInput *input = digest_input(digest, file->path);
    EACH (include, file->directives.includes)
        if (include.file ? directives_always_include(&file->directives, &include) &&
                               includes_absent_file(survey, digest, include.file)
                         : input && text_equal(include.name, input->lacks))
            return true;
    return false;
}

// Returns the headers that are still to be read.
static PendingHeaders try_headers(Index *index, PendingHeaders headers, Attempt attempt)
{
    Jobs jobs = {0};
    EACH_REF (header, headers) {
        header->job = SIZE_MAX;
        if (header->is_hopeless || (attempt == PARSE_IN_SOURCE && !header->file->source))
            continue;
        header->job = join_job(index, &jobs, header_job(index, header, attempt),
                               attempt == PARSE_ALONE ? 1 : HEADERS_PER_JOB);
        vec_push(index->arena, &jobs.items[header->job].request.headers, header->file->path);
    }
    jobs_run(index, jobs);

    PendingHeaders failed = {0};
    EACH (header, headers) {
        const Digest *digest = header.job < jobs.count ? jobs.items[header.job].digest : NULL;
        const DigestInput *input = digest ? digest_input(digest, header.file->path) : NULL;
        if (input && !input->error)
            continue;
        index->survey->walks++;
        if (input && attempt == PARSE_TOGETHER)
            header.is_hopeless = includes_absent_file(index->survey, digest, header.file);
        if (digest && (input || digest->error) && (!header.error || attempt == PARSE_IN_SOURCE))
            header.error = input ? input->error : digest->error;
        vec_push(index->arena, &failed, header);
    }
    return failed;
}

UnreadFiles index_read_public(Index *index, const bool *traced)
{
    const Model *model = index->survey->model;
    UnreadFiles unread = {0};
    PendingHeaders pending = {0};
    EACH (target, model->targets)
        EACH (header, target->headers) {
            const char *path = model_source_path(index->arena, model, header);
            File *file = survey_find(index->survey, path);
            if (!survey_header_dialect(index->survey, target, LANGUAGE_CXX))
                vec_push(index->arena, &unread, (Unread){path, "no compiler is known for it"});
            else if (!file)
                vec_push(index->arena, &unread, (Unread){path, "there is no such file"});
            else
                vec_push(index->arena, &pending,
                         (PendingHeader){
                             .target = target, .file = file, .is_traced = traced[target->index]});
        }
    for (Attempt attempt = 0; attempt < ATTEMPT_COUNT; attempt++)
        pending = try_headers(index, pending, attempt);
    EACH (header, pending) {
        header.file->is_reported = true;
        vec_push(index->arena, &unread,
                 (Unread){header.file->path, header.error ? header.error : "it cannot be opened"});
    }
    return unread;
}

static bool is_tried(const File *file)
{
    return file->is_known || file->error;
}

// Whether `file` leads to a file worth reading that no earlier source of this walk leads to. Once
// a parse has shown that an #include is not compiled, that #include is no longer followed.
static bool leads_to_unread(Index *index, File *file, bool only_marked, const bool *was_parsed)
{
    if (file->visit == index->survey->walks)
        return false;
    file->visit = index->survey->walks;
    bool found = !is_tried(file) && (only_marked ? file->marks : !file->is_source);
    EACH (include, file->directives.includes)
        if (include.file && (!was_parsed[file->index] || is_tried(include.file)))
            found |= leads_to_unread(index, include.file, only_marked, was_parsed);
    return found;
}

// Parses enough of `sources` to read the files that they include.
static void read_covering_sources(Index *index, SourceList sources, bool only_marked)
{
    Survey *survey = index->survey;
    bool *was_parsed = NEW_ARRAY(index->arena, bool, survey->files.count);
    for (;;) {
        Jobs jobs = {0};
        survey->walks++;
        EACH (source, sources) {
            File *file = survey_source(survey, source);
            if (file && !map_get(&index->digests, file->path) &&
                leads_to_unread(index, file, only_marked, was_parsed))
                vec_push(index->arena, &jobs, source_job(index, source));
        }
        if (!jobs.count)
            return;
        jobs_run(index, jobs);
        EACH (job, jobs)
            EACH (input, job.digest->inputs) {
                const File *file = survey_find(survey, input.path);
                if (file)
                    was_parsed[file->index] = true;
            }
    }
}

// If libclang gave up on a source, its unread headers get the same error.
static void pass_error_to_includes(Index *index, File *source)
{
    const Digest *digest = map_get(&index->digests, source->path);
    Files files =
        digest && digest->error ? survey_closure(index->arena, index->survey, source) : (Files){0};
    EACH (file, files)
        if (!is_tried(file))
            file->error = digest->error;
}

UnreadFiles index_read_marked(Index *index, SourceList sources)
{
    read_covering_sources(index, sources, true);

    UnreadFiles unread = {0};
    EACH (file, index->survey->files)
        pass_error_to_includes(index, file);
    EACH (file, index->survey->files)
        if (file->marks && !file->is_known && file->error && !file->is_reported)
            vec_push(index->arena, &unread, (Unread){file->path, file->error});
    return unread;
}

void index_read_included(Index *index, SourceList sources)
{
    read_covering_sources(index, sources, false);
}

void index_read_sources(Index *index, SourceList sources)
{
    Jobs jobs = {0};
    size_t walk = ++index->survey->walks;
    EACH (source, sources) {
        File *file = survey_source(index->survey, source);
        if (!file || file->visit == walk || map_get(&index->digests, file->path))
            continue;
        file->visit = walk;
        vec_push(index->arena, &jobs, source_job(index, source));
    }
    jobs_run(index, jobs);
}

bool index_sees(Index *index, const Source *source, const char *path)
{
    File *file = survey_source(index->survey, source);
    if (!file)
        return false;
    const Digest *digest = map_get(&index->digests, file->path);
    if (digest)
        return digest_input(digest, path);
    Arena scratch = {0};
    survey_closure(&scratch, index->survey, file);
    arena_free(&scratch);
    const File *other = survey_find(index->survey, path);
    return other && other->visit == index->survey->walks;
}

// A header that nothing includes yet is looked for on the include path.
static File *search_folders(Survey *survey, const Dialect *dialect, const char *macro)
{
    const Model *model = survey->model;
    Tree tree = {.arena = survey->arena};
    EACH (folder, dialect->folders) {
        Strings paths = {0};
        if (model_contains(model, folder))
            tree_glob(&tree, survey->arena, folder, "**/*.h*", &paths,
                      &(Diags){.arena = survey->arena});
        EACH (path, paths) {
            File *file = survey_read(survey, dialect, path);
            if (file && survey_definition(file, macro))
                return file;
        }
    }
    return NULL;
}

File *index_defining_header(Index *index, const Source *source, const char *macro)
{
    Survey *survey = index->survey;
    const Files *definers = map_get(&survey->defined, macro);
    File *found = NULL;
    for (size_t i = 0; definers && i < definers->count; i++) {
        File *file = definers->items[i];
        if (!file->is_source && (!found || index_sees(index, source, file->path)))
            found = file;
    }
    const char *search = text_format(index->arena, "%s %zu", macro, source->compile->index);
    if (!found && map_add(index->arena, &index->searches, search))
        found = search_folders(survey, &survey->dialects[source->compile->index], macro);
    return found;
}
