// What code outside the project can link, once it has linked one of the project's libraries.
#include "check/headers/headers.h"

typedef enum { DEPENDENCY_NONE, DEPENDENCY_PRIVATE, DEPENDENCY_PUBLIC } Dependency;

// Public if the image is one of the target's own, or comes along with it.
static Dependency dependency_on(const Target *target, const Image *other)
{
    Dependency dependency =
        target->images.count && other->target != target ? DEPENDENCY_NONE : DEPENDENCY_PUBLIC;
    EACH (image, target->images)
        EACH (link, image->links)
            if (link.image == other && dependency != DEPENDENCY_PUBLIC)
                dependency = link.is_private ? DEPENDENCY_PRIVATE : DEPENDENCY_PUBLIC;
    return dependency;
}

Linkability header_access(const Graph *graph, const Target *target, Strings symbols)
{
    Linkability access = {0};
    EACH (symbol, symbols) {
        const Name *name = graph_find(graph, symbol);
        access.is_known |= name && (name->definitions || name->imports);
        for (const Definition *it = name ? name->definitions : NULL; it; it = it->next) {
            const Image *image = it->node->image;
            Dependency dependency = image ? dependency_on(target, image) : DEPENDENCY_PUBLIC;
            // Which library a header belongs to may be a guess, so any library's export counts.
            if (dependency == DEPENDENCY_NONE && image->kind == KIND_SHARED &&
                it->exposure == EXPORTED)
                dependency = DEPENDENCY_PUBLIC;
            bool is_open = it->node->is_archive || it->exposure == EXPORTED;
            if (is_open && dependency == DEPENDENCY_PUBLIC)
                return (Linkability){.is_linkable = true, .is_known = true};
            if (is_open && dependency == DEPENDENCY_PRIVATE)
                access.withheld = it;
            else if (dependency != DEPENDENCY_NONE && image && image->kind == KIND_SHARED &&
                     !access.hidden)
                access.hidden = it;
        }
    }
    if (access.hidden)
        access.withheld = NULL;
    return access;
}
