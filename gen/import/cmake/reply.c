// Finds the File API's reply.
#include "base/file.h"
#include "base/folder.h"
#include "base/glob.h"
#include "base/output.h"
#include "base/path.h"
#include "import/cmake/document.h"
#include "import/cmake/tree.h"

#define REPLY_FOLDER ".cmake/api/v1/reply"

typedef enum { REPLY_READY, REPLY_WANTED, REPLY_MALFORMED } ReplyState;

// The API's rule: of several indexes, the last by name is current.
static const char *find_index(Arena *arena, const char *folder)
{
    Folder listing = folder_list(arena, folder, NULL);
    const char *latest = NULL;
    EACH (entry, listing.entries)
        if (glob_match_name("index-*.json", entry.name))
            latest = path_join(arena, folder, entry.name);
    return latest;
}

// The file for one kind of object, whichever client asked for it, or NULL.
static const char *find_object(Document *index, const char *kind, int major)
{
    Values objects = document_array(index, index->root, "objects");
    EACH (object, objects) {
        const json_t *version = document_object(index, object, "version");
        if (text_equal(document_string(index, object, "kind"), kind) &&
            json_integer_value(json_object_get(version, "major")) == major)
            return path_join(index->arena, path_folder(index->arena, index->path),
                             document_string(index, object, "jsonFile"));
    }
    return NULL;
}

static bool read_triples(Arena *arena, const char *path, Map *triples, Diags *diags)
{
    Document document;
    if (!document_open(arena, path, &document, diags))
        return false;
    Values toolchains = document_array(&document, document.root, "toolchains");
    EACH (toolchain, toolchains) {
        const json_t *compiler = document_object(&document, toolchain, "compiler");
        if (json_object_get(compiler, "target"))
            map_put(arena, triples, document_string(&document, toolchain, "language"),
                    (void *)document_string(&document, compiler, "target"));
    }
    return document_close(&document);
}

// Whether any file that CMake read has changed since `answered`.
static ReplyState check_inputs(Arena *arena, const char *path, int64_t answered, BuildTree *tree,
                               Diags *diags)
{
    Document document;
    if (!document_open(arena, path, &document, diags))
        return REPLY_MALFORMED;
    const json_t *paths = document_object(&document, document.root, "paths");
    const char *source_dir = document_string(&document, paths, "source");
    tree->inputs = document_column(&document, document.root, "inputs", "path");
    if (!document_close(&document))
        return REPLY_MALFORMED;
    EACH (input, tree->inputs)
        if (file_stamp(path_join(arena, source_dir, input)).modified > answered)
            return REPLY_WANTED;
    return REPLY_READY;
}

static ReplyState read_reply(Arena *arena, BuildTree *tree, Diags *diags)
{
    const char *path = find_index(arena, path_join(arena, tree->folder, REPLY_FOLDER));
    if (!path)
        return REPLY_WANTED;
    Document index;
    if (!document_open(arena, path, &index, diags))
        return REPLY_MALFORMED;
    const json_t *cmake = document_object(&index, index.root, "cmake");
    const json_t *generator = document_object(&index, cmake, "generator");
    tree->multi_config = json_is_true(json_object_get(generator, "multiConfig"));
    tree->cmake_version =
        document_string(&index, document_object(&index, cmake, "version"), "string");
    tree->codemodel = find_object(&index, "codemodel", 2);
    const char *toolchains = find_object(&index, "toolchains", 1);
    const char *inputs = find_object(&index, "cmakeFiles", 1);
    if (!document_close(&index))
        return REPLY_MALFORMED;

    if (!tree->codemodel)
        return REPLY_WANTED;
    if (toolchains && !read_triples(arena, toolchains, &tree->triples, diags))
        return REPLY_MALFORMED;
    return inputs ? check_inputs(arena, inputs, file_stamp(path).modified, tree, diags)
                  : REPLY_READY;
}

static bool write_query(Arena *arena, const BuildTree *tree, Diags *diags)
{
    static const char query[] = "{\"requests\": [\n"
                                "  {\"kind\": \"codemodel\", \"version\": 2},\n"
                                "  {\"kind\": \"cmakeFiles\", \"version\": 1},\n"
                                "  {\"kind\": \"toolchains\", \"version\": 1}\n"
                                "]}\n";
    const char *path =
        path_join(arena, tree->folder, ".cmake/api/v1/query/client-cleave/query.json");
    return output_replace(path, query, sizeof query - 1, diags);
}

bool reply_obtain(Arena *arena, BuildTree *tree, Diags *diags)
{
    ReplyState state = read_reply(arena, tree, diags);
    if (state != REPLY_WANTED)
        return state == REPLY_READY;
    if (!write_query(arena, tree, diags) || !tree_reconfigure(arena, tree, diags) ||
        read_reply(arena, tree, diags) == REPLY_MALFORMED)
        return false;
    if (tree->codemodel)
        return true;
    diag_error(diags, IN_FILE(path_join(arena, tree->folder, REPLY_FOLDER)),
               "CMake gave no reply to the File API query");
    diag_help(diags, "the File API needs CMake 3.14 or later");
    return false;
}
