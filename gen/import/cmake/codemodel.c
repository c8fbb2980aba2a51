#include "import/cmake/codemodel.h"

#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "base/tree.h"
#include "import/cmake/document.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    const BuildTree *tree;
    Codemodel *codemodel;
    Map by_id; // -> CmakeTarget
} Reader;

static const char *read_path(Document *document, const char *folder, const json_t *object,
                             const char *key)
{
    return path_join(document->arena, folder, document_string(document, object, key));
}

// `object` is a compile group or a link.
static Strings read_flags(Document *document, const json_t *object)
{
    Arena *arena = document->arena;
    Strings flags = {0}, defines = document_column(document, object, "defines", "define");
    const json_t *sysroot = json_object_get(object, "sysroot");
    if (sysroot)
        vec_push(arena, &flags,
                 text_concat(arena, "--sysroot=", document_string(document, sysroot, "path")));
    EACH (define, defines)
        vec_push(arena, &flags, text_concat(arena, "-D", define));
    Values includes = document_list(document, object, "includes");
    EACH (include, includes) {
        const char *flag = json_is_true(json_object_get(include, "isSystem")) ? "-isystem" : "-I";
        vec_push(arena, &flags,
                 text_concat(arena, flag, read_path(document, "/", include, "path")));
    }
    return flags;
}

static CmakeGroup read_group(Document *document, const json_t *object)
{
    return (CmakeGroup){
        .language = document_string(document, object, "language"),
        .fragments = document_column(document, object, "compileCommandFragments", "fragment"),
        .flags = read_flags(document, object),
        .precompiled_headers = document_column(document, object, "precompileHeaders", "header"),
    };
}

static void read_sources(Document *document, const char *source_dir, CmakeTarget *target)
{
    Values groups = document_list(document, document->root, "compileGroups");
    EACH (group, groups)
        vec_push(document->arena, &target->groups, read_group(document, group));

    Values sources = document_array(document, document->root, "sources");
    EACH (object, sources) {
        CmakeSource source = {.path = read_path(document, source_dir, object, "path"),
                              .generated = json_is_true(json_object_get(object, "isGenerated"))};
        size_t group;
        if (document_index(document, object, "compileGroupIndex", target->groups.count, &group))
            source.group = &target->groups.items[group];
        vec_push(document->arena, &target->sources, source);
    }
}

// Where add_library or add_executable was called.
static Place read_place(Document *document, const char *source_dir)
{
    const json_t *graph = json_object_get(document->root, "backtraceGraph");
    const json_t *nodes = json_object_get(graph, "nodes"), *files = json_object_get(graph, "files");
    size_t node, file;
    if (!document_index(document, document->root, "backtrace", json_array_size(nodes), &node))
        return NOWHERE;
    const json_t *call = json_array_get(nodes, node);
    if (!document_index(document, call, "file", json_array_size(files), &file))
        return NOWHERE;
    const char *path = json_string_value(json_array_get(files, file));
    return (Place){path_join(document->arena, source_dir, path ? path : "CMakeLists.txt"),
                   (unsigned)json_integer_value(json_object_get(call, "line"))};
}

// False for a target that neither compiles nor links.
static bool read_kind(Document *document, CmakeTarget *target)
{
    static const struct {
        const char *type;
        Kind kind;
    } kinds[] = {
        {"SHARED_LIBRARY", KIND_SHARED}, {"STATIC_LIBRARY", KIND_STATIC},
        {"OBJECT_LIBRARY", KIND_STATIC}, {"MODULE_LIBRARY", KIND_MODULE},
        {"EXECUTABLE", KIND_EXECUTABLE},
    };
    const char *type = document_string(document, document->root, "type");
    target->is_object_library = text_equal(type, "OBJECT_LIBRARY");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (text_equal(type, kinds[i].type)) {
            target->kind = kinds[i].kind;
            return true;
        }
    }
    if (!text_equal(type, "UTILITY") && !text_equal(type, "INTERFACE_LIBRARY"))
        document_fail(document, "\"%s\" is no type of target", type);
    return false;
}

static void read_products(Document *document, const char *build_dir, CmakeTarget *target)
{
    Strings artifacts = document_column(document, document->root, "artifacts", "path");
    EACH (artifact, artifacts)
        vec_push(document->arena, &target->artifacts,
                 path_join(document->arena, build_dir, artifact));
    if (!artifacts.count && !target->is_object_library)
        document_fail(document, "\"artifacts\" is missing");
    if (target->kind == KIND_STATIC)
        return;
    const json_t *link = document_object(document, document->root, "link");
    target->link_language = document_string(document, link, "language");
    target->link_fragments = document_column(document, link, "commandFragments", "fragment");
    target->link_flags = read_flags(document, link);
}

static void read_target(Reader *reader, Document *document)
{
    Arena *arena = reader->arena;
    Codemodel *codemodel = reader->codemodel;
    CmakeTarget *target = NEW(arena, CmakeTarget);
    if (!read_kind(document, target))
        return;
    const json_t *root = document->root, *paths = document_object(document, root, "paths");
    target->index = codemodel->targets.count;
    target->name = document_string(document, root, "name");
    target->place = read_place(document, codemodel->source_dir);
    target->source_dir = read_path(document, codemodel->source_dir, paths, "source");
    target->build_dir = read_path(document, codemodel->build_dir, paths, "build");
    target->dependency_ids = document_column(document, root, "dependencies", "id");
    read_sources(document, codemodel->source_dir, target);
    read_products(document, codemodel->build_dir, target);

    vec_push(arena, &codemodel->targets, target);
    map_put(arena, &reader->by_id, document_string(document, root, "id"), target);
}

// Each path of an installer is a string, or an object that renames it.
static void read_directory(Reader *reader, Document *document)
{
    Codemodel *codemodel = reader->codemodel;
    document_object(document, document->root, "paths");
    Values installers = document_list(document, document->root, "installers");
    EACH (installer, installers) {
        const char *type = document_string(document, installer, "type");
        if (!strings_contain(STRINGS("file", "directory", "fileSet"), type))
            continue;
        Values paths = document_list(document, installer, "paths");
        EACH (path, paths) {
            const char *from = json_is_string(path) ? json_string_value(path)
                                                    : document_string(document, path, "from");
            vec_push(reader->arena, &codemodel->installed,
                     path_join(reader->arena, codemodel->source_dir, from));
        }
    }
}

static bool read_files(Reader *reader, Strings names, void (*read)(Reader *, Document *))
{
    EACH (name, names) {
        const char *path =
            path_join(reader->arena, path_folder(reader->arena, reader->tree->codemodel), name);
        Document document;
        if (!document_open(reader->arena, path, &document, reader->diags))
            return false;
        read(reader, &document);
        if (!document_close(&document))
            return false;
    }
    return true;
}

static bool read_configuration(Reader *reader, Document *document, const json_t *configuration)
{
    Codemodel *codemodel = reader->codemodel;
    const char *name = document_string(document, configuration, "name");
    codemodel->configuration = reader->tree->multi_config ? name : "";
    Strings projects = document_column(document, configuration, "projects", "name");
    codemodel->name = projects.count ? projects.items[0] : "";

    // Folders have had files of their own, with what they install, since CMake 3.21.
    Strings directories = {0};
    Values listed = document_array(document, configuration, "directories");
    EACH (directory, listed)
        if (json_object_get(directory, "jsonFile"))
            vec_push(reader->arena, &directories, document_string(document, directory, "jsonFile"));
    Strings targets = document_column(document, configuration, "targets", "jsonFile");
    if (document->failed || !read_files(reader, targets, read_target) ||
        !read_files(reader, directories, read_directory))
        return false;

    EACH (target, codemodel->targets) {
        EACH (id, target->dependency_ids) {
            CmakeTarget *dependency = map_get(&reader->by_id, id);
            if (dependency)
                vec_push(reader->arena, &target->dependencies, dependency);
        }
    }
    return true;
}

const char *codemodel_object_folder(Arena *arena, const Codemodel *codemodel,
                                    const CmakeTarget *target)
{
    const char *below =
        text_format(arena, "CMakeFiles/%s.dir/%s", target->name, codemodel->configuration);
    return path_join(arena, target->build_dir, below);
}

Strings codemodel_words(Arena *arena, Strings fragments)
{
    // Fragments are escaped for Ninja or Make too, which both double a dollar.
    Strings words = {0};
    EACH (fragment, fragments)
        shell_split(arena, text_replace(arena, fragment, "$$", "$"), &words);
    return words;
}

// Objects count, so this works even when nothing has linked. Their folders' dates do not tell,
// since configuring writes there too.
static int64_t last_built(Arena *arena, const Codemodel *codemodel)
{
    Tree tree = {.arena = arena};
    Strings patterns = STRINGS("**/*.o", "**/*.obj"), products = {0};
    EACH (target, codemodel->targets) {
        const char *folder = codemodel_object_folder(arena, codemodel, target);
        EACH (pattern, patterns) // an unreadable folder counts as never built
            (void)tree_glob(&tree, arena, folder, pattern, &products, &(Diags){.arena = arena});
        if (target->artifacts.count)
            vec_push(arena, &products, target->artifacts.items[0]);
    }
    int64_t latest = 0;
    EACH (product, products) {
        int64_t modified = file_stamp(product).modified;
        latest = modified > latest ? modified : latest;
    }
    return latest;
}

bool codemodel_read(Arena *arena, const BuildTree *tree, Codemodel *codemodel, Diags *diags)
{
    Document document;
    if (!document_open(arena, tree->codemodel, &document, diags))
        return false;
    const json_t *paths = document_object(&document, document.root, "paths");
    const Codemodel empty = {.source_dir = read_path(&document, "/", paths, "source"),
                             .build_dir = read_path(&document, "/", paths, "build")};
    Values configurations = document_array(&document, document.root, "configurations");
    if (!configurations.count)
        document_fail(&document, "it has no configurations");

    bool whole = true;
    int64_t latest = INT64_MIN;
    for (size_t i = 0; whole && i < configurations.count; i++) {
        Codemodel candidate = empty;
        Reader reader = {.arena = arena, .diags = diags, .tree = tree, .codemodel = &candidate};
        whole = read_configuration(&reader, &document, configurations.items[i]);
        int64_t built = configurations.count > 1 ? last_built(arena, &candidate) : 0;
        if (built > latest) {
            latest = built;
            *codemodel = candidate;
        }
    }
    return document_close(&document) && whole;
}
