#include "import/cmake/ninja_logs.h"

#include <inttypes.h>
#include <jansson.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "import/cmake/ninja_hash.h"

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

static void warn_unjudged(Diags *diags, const char *path, const char *cause)
{
    diag_warning(diags, IN_FILE(path), "objects whose flags have changed are not seen as stale: %s",
                 cause);
    diag_help(diags, "bring the build up to date before running cleave");
}

// output -> its command's hash, from lines of start, end, time, output and hash.
static Map read_command_hashes(Arena *arena, const char *build_dir, NinjaHash **hash, Diags *diags)
{
    Map hashes = {0};
    const char *path = path_join(diags->arena, build_dir, ".ninja_log");
    const char *log = file_read(arena, path, NULL, NULL);
    if (!log)
        return hashes;
    if (!(*hash = ninja_hash_for_log(log))) {
        warn_unjudged(diags, path, "only versions 5 to 7 of this log can be read");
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

// An array of edges, or NULL.
static json_t *list_edges(const char *build_dir, Strings command)
{
    Arena scratch = {0};
    Process listing = {.command = command,
                       .folder = build_dir,
                       .input = "",
                       .output = STREAM_CAPTURE,
                       .errors = STREAM_DISCARD};
    ProcessResult result;
    json_t *edges = NULL;
    if (process_run(&scratch, &listing, &result, NULL))
        edges = json_loadb(result.output, result.output_size, 0, NULL);
    arena_free(&scratch);
    return edges;
}

static const char *edge_field(const json_t *edges, size_t index, const char *key)
{
    const char *text = json_string_value(json_object_get(json_array_get(edges, index), key));
    return text ? text : "";
}

static bool has_response_files(const json_t *edges)
{
    for (size_t i = 0; i < json_array_size(edges); i++)
        if (strstr(edge_field(edges, i, "command"), ".rsp"))
            return true;
    return false;
}

// Ninja hashes a response file's text with the command, and `opened` has that text in place of
// `@OUTPUT.rsp`. NULL if the command names the file in some other way.
static const char *hashed_text(Arena *arena, const char *output, const char *command,
                               const char *opened)
{
    const char *file = text_concat(arena, output, ".rsp"), *at = strstr(command, file);
    if (!at)
        return command;
    if (at == command || at[-1] != '@' || text_equal(command, opened))
        return NULL;
    const char *before = text_slice(arena, command, (size_t)(at - 1 - command));
    const char *after = at + strlen(file), *rest = text_after(opened, before);
    if (!rest || !text_ends(rest, after))
        return NULL;
    return text_format(arena, "%s;rspfile=%.*s", command, (int)(strlen(rest) - strlen(after)),
                       rest);
}

Map ninja_changed_commands(Arena *arena, const char *ninja, const char *build_dir,
                           const char *manifest, Diags *diags)
{
    Arena scratch = {0};
    NinjaHash *hash = NULL;
    Map hashes = read_command_hashes(&scratch, build_dir, &hash, diags), changed = {0};
    json_t *edges = NULL, *opened = NULL;
    if (hashes.count)
        edges = list_edges(build_dir, STRINGS(ninja, "-n", "-f", manifest, "-t", "compdb"));
    opened = has_response_files(edges)
                 ? list_edges(build_dir, STRINGS(ninja, "-n", "-f", manifest, "-t", "compdb", "-x"))
                 : json_incref(edges);
    if (hashes.count && !json_is_array(opened))
        warn_unjudged(diags, path_join(arena, build_dir, manifest),
                      "`ninja -t compdb` did not list the commands");

    for (size_t i = 0; hash && i < json_array_size(opened); i++) {
        const char *output = edge_field(edges, i, "output"), *logged = map_get(&hashes, output);
        const char *text = hashed_text(&scratch, output, edge_field(edges, i, "command"),
                                       edge_field(opened, i, "command"));
        if (logged && text && strtoumax(logged, NULL, 16) != hash(text))
            map_add(arena, &changed, text_copy(arena, output));
    }
    json_decref(edges);
    json_decref(opened);
    arena_free(&scratch);
    return changed;
}
