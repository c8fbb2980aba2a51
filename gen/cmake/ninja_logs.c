#include "cmake/ninja_logs.h"

#include <inttypes.h>
#include <jansson.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"

typedef VEC(NinjaFile *) NinjaFiles;

static uint32_t word_at(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

// A padded path, then the complement of its number.
static void read_path(Arena *arena, Bytes record, NinjaFiles *files)
{
    const char *path = (const char *)record.data;
    NinjaFile *file = NEW(arena, NinjaFile);
    file->path = text_slice(arena, path, strnlen(path, record.size - 4));
    vec_push(arena, files, file);
}

// An output's number, its 64-bit time, then the numbers of its inputs. The last record wins.
static void read_inputs(Arena *arena, Bytes record, NinjaFiles files)
{
    if (word_at(record.data) >= files.count)
        return;
    NinjaFile *output = files.items[word_at(record.data)];
    output->inputs.count = 0;
    vec_reserve(arena, &output->inputs, record.size / 4);
    for (size_t at = 12; at < record.size; at += 4)
        if (word_at(record.data + at) < files.count)
            vec_push(arena, &output->inputs, files.items[word_at(record.data + at)]);
}

Map ninja_read_dependencies(Arena *arena, const char *build_dir)
{
    static const char signature[] = "# ninjadeps\n";
    const size_t signature_size = sizeof signature - 1;
    const uint32_t version = 4, holds_inputs = UINT32_C(1) << 31;
    Map by_path = {0};
    Bytes log;
    if (!file_map(arena, path_join(arena, build_dir, ".ninja_deps"), &log, NULL) ||
        log.size < signature_size + 4 || memcmp(log.data, signature, signature_size) != 0 ||
        word_at(log.data + signature_size) != version)
        return by_path;

    NinjaFiles files = {0};
    for (size_t at = signature_size + 4; log.size - at >= 4;) {
        uint32_t head = word_at(log.data + at);
        Bytes record = {log.data + at + 4, head & ~holds_inputs};
        if (record.size < 4 || record.size % 4 || record.size > log.size - at - 4)
            break;
        if (head & holds_inputs)
            read_inputs(arena, record, files);
        else
            read_path(arena, record, &files);
        at += 4 + record.size;
    }
    EACH (file, files)
        map_put(arena, &by_path, file->path, file);
    return by_path;
}

// MurmurHash64A with Ninja's seed, as versions 5 and 6 of its log use.
static uint64_t hash_command(const char *command)
{
    const uint64_t multiplier = 0xc6a4a7935bd1e995, seed = 0xdecafbaddecafbad;
    size_t size = strlen(command);
    uint64_t hash = seed ^ (size * multiplier), block;
    for (; size >= 8; size -= 8, command += 8) {
        memcpy(&block, command, 8);
        block *= multiplier;
        hash = (hash ^ (block ^ block >> 47) * multiplier) * multiplier;
    }
    if (size) {
        block = 0;
        memcpy(&block, command, size);
        hash = (hash ^ block) * multiplier;
    }
    hash = (hash ^ hash >> 47) * multiplier;
    return hash ^ hash >> 47;
}

static void warn_unjudged(Diags *diags, const char *path, const char *cause)
{
    diag_warning(diags, IN_FILE(path), "objects whose flags have changed are not seen as stale: %s",
                 cause);
    diag_help(diags, "bring the build up to date before running cleave");
}

// Other versions hash commands in other ways.
static bool has_known_version(const char *log)
{
    return text_starts(log, "# ninja log v5\n") || text_starts(log, "# ninja log v6\n");
}

// output -> its command's hash, from lines of start, end, time, output and hash.
static Map read_command_hashes(Arena *arena, const char *build_dir, Diags *diags)
{
    Map hashes = {0};
    const char *path = path_join(diags->arena, build_dir, ".ninja_log");
    const char *log = file_read(arena, path, NULL, NULL);
    if (!log)
        return hashes;
    if (!has_known_version(log)) {
        warn_unjudged(diags, path, "only versions 5 and 6 of this log can be read");
        return hashes;
    }
    Strings lines = text_split(arena, log, "\n");
    EACH (line, lines) {
        Strings fields = text_split(arena, line, "\t");
        if (fields.count == 5)
            map_put(arena, &hashes, fields.items[3], (void *)fields.items[4]);
    }
    return hashes;
}

Map ninja_changed_commands(Arena *arena, const char *ninja, const char *build_dir,
                           const char *manifest, Diags *diags)
{
    Arena scratch = {0};
    Map hashes = read_command_hashes(&scratch, build_dir, diags), changed = {0};
    Process listing = {.command = STRINGS(ninja, "-n", "-f", manifest, "-t", "compdb"),
                       .folder = build_dir,
                       .input = "",
                       .output = STREAM_CAPTURE,
                       .errors = STREAM_DISCARD};
    ProcessResult result;
    json_t *edges = NULL;
    if (hashes.count && process_run(&scratch, &listing, &result, NULL))
        edges = json_loadb(result.output, result.output_size, 0, NULL);
    if (hashes.count && !json_is_array(edges))
        warn_unjudged(diags, path_join(arena, build_dir, manifest),
                      "`ninja -t compdb` did not list the commands");

    for (size_t i = 0; i < json_array_size(edges); i++) {
        const json_t *edge = json_array_get(edges, i);
        const char *output = json_string_value(json_object_get(edge, "output"));
        const char *command = json_string_value(json_object_get(edge, "command"));
        const char *logged = output && command ? map_get(&hashes, output) : NULL;
        // A response file's text is hashed too, and the listing does not give it.
        if (logged && !strstr(command, ".rsp") &&
            strtoumax(logged, NULL, 16) != hash_command(command))
            map_add(arena, &changed, text_copy(arena, output));
    }
    json_decref(edges);
    arena_free(&scratch);
    return changed;
}
