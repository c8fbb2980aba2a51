// The loader finds a library by its soname alone. So a program does not get the file that it was
// linked against if no file has that name, or if one of the project's has it too.
#include "base/file.h"
#include "base/path.h"
#include "check/advice.h"
#include "check/checker.h"
#include "loader/finder.h"
#include "loader/soname.h"

static const Object *shared_object(const Node *library)
{
    return library->is_archive || !library->units.count ? NULL : library->units.items[0]->object;
}

// Of an outside shared library.
static const char *soname_of(const Node *library)
{
    const char *soname = shared_object(library)->soname;
    return soname ? soname : library->name;
}

// Any folder counts that a link names, since a script may lead the loader there.
static bool is_in_reach(Arena *arena, const Graph *graph, const char *soname)
{
    EACH (node, graph->nodes) {
        if (!node->line.program)
            continue;
        const Image *image = node->image;
        const char *origin = path_folder(arena, model_build_path(arena, graph->model, image->file));
        Strings folders = finder_environment_folders(arena);
        vec_append(arena, &folders, node->line.search_folders);
        EACH (list, node->policy.run_paths)
            vec_append(arena, &folders, text_split(arena, list, ":"));
        EACH (folder, folders) {
            folder = finder_fill(arena, folder, "ORIGIN", origin);
            if (strchr(folder, '$') ||
                file_exists(path_join(arena, path_join(arena, image->link_folder, folder), soname)))
                return true;
        }
    }
    return false;
}

static void check_lost(const Checker *checker, const Node *library, const char *soname)
{
    Arena *arena = checker->arena;
    const Graph *graph = checker->graph;
    const Reach *reach = checker->reach;
    const Target *program = roots_pick(reach, reach->loaded[library->index], reach->programs,
                                       roots_empty(arena, reach));
    if (!program || !soname_is_lost(arena, library->path, soname) ||
        !soname_is_sought_here(arena, graph->model, program->images.items[0]) ||
        is_in_reach(arena, graph, soname))
        return;
    Finding *finding = findings_add(checker->findings, CODE_UNRESOLVED_SYMBOL, "", soname);
    finding_add_user(checker->findings, finding, program->name, NULL);
    finding->location = program->place;
    finding->message = text_format(arena, "%s loads %s as %s, and no file has that name",
                                   program->name, library->path, soname);
    finding->help = "add a symbolic link of that name beside it";
}

static const char *loaded_name(const Node *node)
{
    const char *umbrella = node->image->target->umbrella;
    return path_base(umbrella            ? umbrella
                     : node->line.soname ? node->line.soname
                                         : node->image->file);
}

static bool is_namesake(const Node *node, const Node *library)
{
    return node_is_shared(node) && node->image->file &&
           text_equal(loaded_name(node), soname_of(library));
}

// Whether the roots that do not get `library` have the symbol from something else.
static bool is_served(const Checker *checker, const Node *library, RootSet misled,
                      const char *symbol)
{
    const Name *name = graph_find(checker->graph, symbol);
    for (const Definition *at = name ? name->definitions : NULL; at; at = at->next)
        if (at->node != library && !at->node->is_archive && at->exposure == EXPORTED &&
            !text_ends(at->node->name, ".a") &&
            (roots_meet(checker->reach->loaded[at->node->index], misled) ||
             is_namesake(at->node, library)))
            return true;
    return false;
}

// A name that `user` needs from `library` and that those roots lack, or NULL.
static const char *find_lost_import(const Checker *checker, const Node *user, const Node *library,
                                    RootSet misled)
{
    Arena *arena = checker->arena;
    EACH (import, user->imports)
        if (user->image && import->linked && !import->optional &&
            import->provider->node == library &&
            !is_served(checker, library, misled, import->name->text))
            return import->name->text;
    // The graph keeps few of an outside library's imports.
    Objects files = user->image || !shared_object(user) || text_ends(user->name, ".a")
                        ? (Objects){0}
                        : object_try_read(arena, user->path);
    if (files.count != 1 || !strings_contain(files.items->needed, soname_of(library)))
        return NULL;
    Map offered = {0};
    EACH_REF (symbol, shared_object(library)->symbols)
        if (symbol->flags & SYMBOL_DEFINED)
            map_add(arena, &offered, symbol->name);
    EACH_REF (symbol, files.items->symbols)
        if (!(symbol->flags & SYMBOL_DEFINED) && symbol->binding == BINDING_STRONG &&
            (!symbol->library || text_equal(symbol->library, soname_of(library))) &&
            map_get(&offered, symbol->name) && !is_served(checker, library, misled, symbol->name))
            return symbol->name;
    return NULL;
}

// The roots that get the namesake: those that load it, or ask for its name with a run path to its
// folder.
static RootSet find_misled(const Checker *checker, const Node *library, const Image *namesake)
{
    Arena *arena = checker->arena;
    RootSet misled = roots_empty(arena, checker->reach);
    roots_add(misled, checker->reach->loaded[namesake->index]);
    const char *folder = path_folder(arena, namesake->file);
    EACH (node, checker->graph->nodes)
        if (vec_any(node->links, edge, edge.node == library && edge.used) &&
            vec_any(node->image->links, link,
                    link.image->kind == KIND_SHARED && link.image->file &&
                        text_equal(path_folder(arena, link.image->file), folder)))
            roots_add(misled, checker->reach->loaded[node->index]);
    return misled;
}

// It is no fault to build a replacement for a library, such as one's own zlib.
static void check_namesake(const Checker *checker, const Node *library, const Image *namesake)
{
    Arena *arena = checker->arena;
    const Graph *graph = checker->graph;
    RootSet misled = find_misled(checker, library, namesake);
    const Nodes lists[] = {graph->nodes, graph->outside};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        EACH (user, lists[i]) {
            const char *symbol = roots_meet(checker->reach->loaded[user->index], misled)
                                     ? find_lost_import(checker, user, library, misled)
                                     : NULL;
            if (!symbol)
                continue;
            Finding *finding = findings_add(checker->findings, CODE_UNRESOLVED_SYMBOL, symbol,
                                            user->image ? user->name : namesake->name);
            finding_add_user(checker->findings, finding, user->name, NULL);
            finding->location = advice_place(graph->nodes.items[namesake->index]);
            finding->message = text_format(
                arena, "%s uses %s from %s, but %s has the same soname and loads in its place",
                user->name, finding->name, library->path, namesake->target->name);
            finding->help = "give the project's library another file name";
            return;
        }
    }
}

void check_sonames(const Checker *checker)
{
    if (!checker->rules->has_flat_namespace)
        return;
    Map own = {0};
    EACH (node, checker->graph->nodes)
        if (node->image->kind == KIND_SHARED && node_is_whole(node) && node->image->file)
            map_put(checker->arena, &own, loaded_name(node), (void *)node->image);
    EACH (library, checker->graph->outside) {
        if (!shared_object(library))
            continue;
        const Image *namesake = map_get(&own, soname_of(library));
        if (namesake)
            check_namesake(checker, library, namesake);
        else if (!library->is_toolchain)
            check_lost(checker, library, soname_of(library));
    }
}
