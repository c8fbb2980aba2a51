// Decides how much to parse, since parsing is nearly all that a check costs.
#include "check/headers/headers.h"

// Under default visibility, a hidden weak symbol is inline code that its users compile themselves.
static bool hides_anything(const Node *node)
{
    if (node->image->target->visibility != VISIBILITY_DEFAULT || node->is_archive)
        return true;
    EACH (definition, node->definitions)
        if (definition->exposure != EXPORTED && !(definition->flags & SYMBOL_SYNTHETIC) &&
            (definition->exposure != HIDDEN_IN_OBJECT ||
             definition->symbol->binding != BINDING_WEAK))
            return true;
    return false;
}

static bool can_leak(const Target *target, const bool *hides)
{
    EACH (image, target->images) {
        if (hides[image->index])
            return true;
        EACH (link, image->links)
            if (link.is_private || hides[link.image->index])
                return true;
    }
    return !target->images.count;
}

UnreadFiles header_read_public(const Graph *graph, Index *index, bool wants_needs)
{
    bool *hides = NEW_ARRAY(index->arena, bool, graph->nodes.count);
    bool *traced = NEW_ARRAY(index->arena, bool, graph->model->targets.count);
    EACH (node, graph->nodes)
        hides[node->index] = hides_anything(node);
    EACH (target, graph->model->targets)
        traced[target->index] = wants_needs || can_leak(target, hides);
    return index_read_public(index, traced);
}

static bool uses_other_macros(Index *index, const Image *image)
{
    Arena scratch = {0};
    Files sources = {0};
    EACH_REF (source, image->sources) {
        File *file = survey_source(index->survey, source);
        if (file)
            vec_push(&scratch, &sources, file);
    }
    Files files = survey_closure_of_all(&scratch, index->survey, sources);
    bool found = false;
    EACH (file, files)
        for (size_t i = 0; i < file->uses.count && !file->is_known; i++)
            found |= !text_equal(map_get(&index->survey->marking, file->uses.items[i].macro),
                                 image->target->api.macro);
    arena_free(&scratch);
    return found;
}

// A library that stands alone cannot go wrong by using its own macro, except on a thread-local.
static bool can_misuse_macros(Index *index, const Node *node)
{
    if (node->image->kind != KIND_SHARED || node->image->target->parts.count > 1 ||
        !node_is_whole(node))
        return true;
    EACH (import, node->imports)
        if (import_crosses(import))
            return true;
    EACH (definition, node->definitions)
        if (definition->exposure == EXPORTED && header_is_thread_local(definition))
            return true;
    return uses_other_macros(index, node->image);
}

UnreadFiles header_read_marked(const Graph *graph, Index *index)
{
    SourceList sources = {0};
    EACH (node, graph->nodes)
        if (can_misuse_macros(index, node))
            EACH_REF (source, node->image->sources)
                vec_push(index->arena, &sources, source);
    return index_read_marked(index, sources);
}
