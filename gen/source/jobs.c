// Runs libclang on many inputs at once, through the cache.
#include <inttypes.h>

#include "base/parallel.h"
#include "base/system.h"
#include "source/parse.h"

// The key covers all that a digest depends on, except files. The path leaves the flags out, so that
// a change of flags overwrites the old digest.
typedef struct {
    const char *path, *key;
} CacheEntry;

static CacheEntry cache_entry(Arena *arena, const ParseJob *job)
{
    const ParseRequest *request = &job->request;
    const Compile *compile = request->dialect->compile;
    const char *name = text_format(
        arena, "%s %d %d %s %s %s %d", request->survey->model->build_dir, request->language,
        request->traces, job->target ? job->target->name : "",
        request->source ? request->source : "",
        request->headers.count ? request->headers.items[0] : "", request->headers.count > 1);
    Strings facts = STRINGS(
        request->clang->version, compile->folder, strings_join(arena, compile->compiler, "\n"),
        strings_join(arena, compile->flags, "\n"), strings_join(arena, request->headers, "\n"),
        strings_join(arena, request->survey->macros, "\n"));
    const char *all = strings_join(arena, facts, "\n\n");
    return (CacheEntry){text_format(arena, "%s/declarations/%016" PRIx64,
                                    request->survey->model->cache_dir,
                                    text_hash(name, strlen(name))),
                        text_format(arena, "%s %016" PRIx64, name, text_hash(all, strlen(all)))};
}

static void load_job(void *context, size_t index, Worker worker)
{
    ParseJob *job = (ParseJob *)context + index;
    Arena scratch = {0};
    CacheEntry entry = cache_entry(&scratch, job);
    job->digest = digest_load(worker.arena, entry.path, entry.key);
    arena_free(&scratch);
    for (size_t i = 0; job->digest && i < job->digest->inputs.count; i++) {
        const DigestInput *input = &job->digest->inputs.items[i];
        if (input->stamp.modified && !input->is_recorded &&
            request_wants(&job->request, input->path))
            job->digest = NULL;
    }
}

static void parse_job(void *context, size_t index, Worker worker)
{
    ParseJob *job = ((ParseJob **)context)[index];
    int64_t started = system_now();
    Digest *digest = parse(worker.arena, &job->request);
    job->digest = digest;
    if (digest->error || !job->request.survey->model->cache_dir)
        return;
    // A file that changed meanwhile may have been read before the change, and stamped after it.
    // Its date can be a little ahead of the clock, where Linux gives finer ones.
    int64_t finished = system_now() + NANOSECONDS_PER_SECOND;
    EACH (input, digest->inputs)
        if (input.stamp.modified >= started && input.stamp.modified <= finished)
            return;
    Arena scratch = {0};
    CacheEntry entry = cache_entry(&scratch, job);
    digest_save(digest, entry.path, entry.key);
    arena_free(&scratch);
}

void jobs_probe(Index *index, ParseRequest *request)
{
    Arena *arena = index->arena;
    const Dialect *dialect = request->dialect;
    const char *key = text_format(arena, "%d %d %s %s", request->language, dialect->has_openmp,
                                  strings_join(arena, dialect->compile->compiler, " "),
                                  strings_join(arena, dialect->system, " "));
    Strings **probed = (Strings **)map_slot(arena, &index->probes, key);
    if (!*probed) {
        *probed = NEW(arena, Strings);
        **probed = dialect_probe(arena, dialect, request->language, index->clang);
    }
    request->probed = **probed;
}

// Jobs that run together may each record the same header.
static void add_declarations(Index *index, const Digest *digest)
{
    Arena *arena = index->arena;
    EACH (declaration, digest->declarations) {
        const char *symbol = declaration->symbols.count ? declaration->symbols.items[0] : "";
        const char *place = text_format(arena, "%s %zu %s %d", declaration->file,
                                        declaration->name_offset, symbol, !declaration->mark.macro);
        if (!map_add(arena, &index->places, place))
            continue;
        vec_push(arena, &index->declarations, declaration);
        index_file_under(arena, &index->by_name, declaration->name, declaration);
        EACH (name, declaration->symbols)
            index_file_under(arena, &index->by_symbol, name, declaration);
    }
}

static void add_offers(Index *index, const ParseJob *job)
{
    const char *file = NULL;
    bool is_offered = false;
    EACH (declaration, job->digest->declarations) {
        if (declaration->file != file) {
            file = declaration->file;
            is_offered = strings_contain(job->request.headers, file) &&
                         !digest_input(job->digest, file)->error;
        }
        if (is_offered)
            vec_push(index->arena, &index->offers, (Offer){declaration, job->target});
    }
}

static void add_job(Index *index, const ParseJob *job)
{
    const Digest *digest = job->digest;
    const char *source = job->request.source;
    add_declarations(index, digest);
    add_offers(index, job);
    EACH_REF (need, digest->needs)
        vec_push(index->arena, &index->needs, (PublicNeed){need, job->target});
    EACH (input, digest->inputs) {
        File *file = input.is_recorded ? survey_find(index->survey, input.path) : NULL;
        if (file && input.error)
            file->error = input.error;
        // A dependent does not see what is declared only while the library is built.
        else if (file && (source || input.marks >= file->marks))
            file->is_known = true;
    }
    File *file = source ? survey_find(index->survey, source) : NULL;
    if (file && digest->error)
        file->error = digest->error;
    if (file)
        map_put(index->arena, &index->digests, file->path, (void *)digest);
}

void jobs_run(Index *index, Jobs jobs)
{
    Survey *survey = index->survey;
    Diags none = {.arena = index->arena};
    EACH_REF (job, jobs) {
        job->request.clang = index->clang;
        job->request.survey = survey;
    }
    if (survey->model->cache_dir)
        parallel_run(index->arena, (Tasks){jobs.count, load_job, jobs.items, survey->jobs, NULL},
                     &none);

    VEC(ParseJob *) stale = {0};
    EACH_REF (job, jobs)
        if (!job->digest) {
            jobs_probe(index, &job->request);
            vec_push(index->arena, &stale, job);
        }
    Tasks tasks = {stale.count, parse_job, stale.items, survey->jobs, "Reading declarations"};
    parallel_run(index->arena, tasks, &none);
    EACH_REF (job, jobs)
        add_job(index, job);
}
