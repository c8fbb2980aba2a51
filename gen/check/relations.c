#include "check/relations.h"

#include "obj/archive.h"

bool units_are_in_two_parts(const Unit *a, const Unit *b)
{
    const Part *first = a->source ? a->source->part : NULL;
    const Part *second = b->source ? b->source->part : NULL;
    return first && second && first != second && first->target == second->target &&
           first->target->kind == KIND_SHARED && first->target->boundary == BOUNDARY_MARKED;
}

bool node_depends_on(const Graph *graph, const Node *user, const Node *library)
{
    if (user == library || !user->image)
        return false;
    Arena scratch = {0};
    Image *root = graph->model->images.items[user->index];
    Images below = model_closure(&scratch, graph->model, (Images){&root, 1, 0});
    bool depends = vec_any(below, image, image == library->image);
    arena_free(&scratch);
    return depends;
}

static bool is_linked_before(const Node *user, const Node *a, const Node *b)
{
    bool has_passed_a = user == a;
    EACH (edge, user->links) {
        if (edge.node == b)
            return has_passed_a;
        has_passed_a |= edge.node == a;
    }
    return false;
}

// The loader finds a lazy part's functions where their trampolines are.
static const Node *searched_as(const Graph *graph, const Node *node, const Node *rival)
{
    if (node->image && node->image->trampolines)
        EACH (sibling, node->image->target->images)
            if (image_has_trampolines_in(node->image, sibling->file) && sibling != rival->image)
                return graph->nodes.items[sibling->index];
    return node;
}

// An umbrella is searched after its parts.
static bool is_in_umbrella(const Node *node)
{
    return image_has_trampolines_in(node->image, node->image->target->umbrella);
}

bool node_is_searched_before(const Graph *graph, const Node *a, const Node *b)
{
    if (node_is_program(a) || node_is_program(b))
        return node_is_program(a);
    if (nodes_are_siblings(a, b) && is_in_umbrella(a) != is_in_umbrella(b))
        return is_in_umbrella(b);
    const Node *first = searched_as(graph, a, b), *second = searched_as(graph, b, a);
    return node_depends_on(graph, first, second) ||
           vec_any(graph->nodes, user, is_linked_before(user, first, second));
}

bool definition_is_interposable(const Graph *graph, const Definition *definition)
{
    const LinkPolicy *policy = &definition->node->policy;
    return definition->exposure == EXPORTED && model_rules(graph->model)->unifies_data &&
           !(definition->flags & SYMBOL_PROTECTED) && !policy->symbolic &&
           !(policy->symbolic_functions && definition->symbol->kind == SYMBOL_FUNCTION);
}

const Definition *node_resolve(const Graph *graph, const Node *node, const char *mangled)
{
    const Name *name = graph_find(graph, mangled);
    const Definition *definition = graph_definition(name, node);
    const Import *import = definition ? NULL : graph_import(name, node);
    if (import)
        definition = import->provider;
    return definition && node_is_linked(definition->node) ? definition : NULL;
}

Hosting hosting_find(Arena *arena, const Graph *graph, const Reach *reach)
{
    Strings loaders =
        STRINGS("dlopen", "dlmopen", "LoadLibraryA", "LoadLibraryW", "LoadLibraryExA",
                "LoadLibraryExW", "lt_dlopen", "lt_dlopenext", "g_module_open", "uv_dlopen");
    Hosting hosting = {roots_empty(arena, reach), roots_empty(arena, reach)};
    EACH (loader, loaders) {
        const Name *name = graph_find(graph, loader);
        for (const Import *import = name ? name->imports : NULL; import; import = import->next)
            if (!import->node->is_archive)
                roots_add_common(hosting.programs, reach->declared[import->node->index],
                                 reach->programs);
    }
    EACH (node, graph->nodes)
        if (node->image->kind == KIND_MODULE)
            roots_add(hosting.modules, reach->declared[node->index]);
    return hosting;
}

const char *unit_file(Arena *arena, const Graph *graph, const Unit *unit)
{
    const char *path = unit->object->path;
    return graph->model->build_dir ? model_build_path(arena, graph->model, path) : path;
}

DebugInfo *unit_debug_info(Arena *arena, const Graph *graph, const Unit *unit)
{
    const char *path = unit_file(arena, graph, unit), *name = unit->object->member;
    if (!name)
        return debug_info_open(arena, path);
    size_t namesakes = 0; // that come before it
    for (size_t i = 0; i < unit->position; i++) {
        const Object *earlier = unit->home->units.items[i]->object;
        namesakes +=
            text_equal(earlier->path, unit->object->path) && text_equal(earlier->member, name);
    }
    ArchiveMembers members = {0};
    archive_read(arena, path, &members, &(Diags){.arena = arena});
    vec_filter(&members, member, text_equal(member.name, name));
    return namesakes < members.count
               ? debug_info_open_member(arena, path, members.items[namesakes].bytes)
               : NULL;
}
