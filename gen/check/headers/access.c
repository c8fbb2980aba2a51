// What code outside the project can link, once it has linked one of the project's libraries.
#include "check/headers/headers.h"

typedef enum { NOT_LINKED, LINKED_PRIVATELY, LINKED_PUBLICLY } LinkAccess;

// Public if the image is one of the target's own, or comes along with it.
static LinkAccess dependency_on(const Target *target, const Image *other)
{
    LinkAccess dependency =
        target->images.count && other->target != target ? NOT_LINKED : LINKED_PUBLICLY;
    EACH (image, target->images)
        EACH (link, image->links)
            if (link.image == other && dependency != LINKED_PUBLICLY)
                dependency = link.is_private ? LINKED_PRIVATELY : LINKED_PUBLICLY;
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
            LinkAccess dependency = image ? dependency_on(target, image) : LINKED_PUBLICLY;
            // Which library a header belongs to may be a guess, so any library's export counts.
            if (dependency == NOT_LINKED && image->kind == KIND_SHARED && it->exposure == EXPORTED)
                dependency = LINKED_PUBLICLY;
            bool is_open = it->node->is_archive || it->exposure == EXPORTED;
            if (is_open && dependency == LINKED_PUBLICLY)
                return (Linkability){.is_linkable = true, .is_known = true};
            if (is_open && dependency == LINKED_PRIVATELY)
                access.withheld = it;
            else if (dependency != NOT_LINKED && image && image->kind == KIND_SHARED &&
                     !access.hidden)
                access.hidden = it;
        }
    }
    if (access.hidden)
        access.withheld = NULL;
    return access;
}
