// What code outside the project can link, once it has linked one of the project's libraries.
#include "check/header_checks.h"

typedef enum { TIE_NONE, TIE_PRIVATE, TIE_PUBLIC } Tie;

// Public if the image is one of the target's own, or comes along with it.
static Tie tie_of(const Target *target, const Image *other)
{
    Tie tie = target->images.count && other->target != target ? TIE_NONE : TIE_PUBLIC;
    EACH (image, target->images)
        EACH (link, image->links)
            if (link.image == other && tie != TIE_PUBLIC)
                tie = link.is_private ? TIE_PRIVATE : TIE_PUBLIC;
    return tie;
}

Linkability header_access(const Graph *graph, const Target *target, Strings symbols)
{
    Linkability access = {0};
    EACH (symbol, symbols) {
        const Name *name = graph_find(graph, symbol);
        access.is_known |= name && (name->definitions || name->imports);
        for (const Definition *it = name ? name->definitions : NULL; it; it = it->next) {
            const Image *image = it->node->image;
            Tie tie = image ? tie_of(target, image) : TIE_PUBLIC;
            // Which library a header belongs to may be a guess, so any library's export counts.
            if (tie == TIE_NONE && image->kind == KIND_SHARED && it->exposure == EXPORTED)
                tie = TIE_PUBLIC;
            bool is_open = it->node->is_archive || it->exposure == EXPORTED;
            if (is_open && tie == TIE_PUBLIC)
                return (Linkability){.is_linkable = true, .is_known = true};
            if (is_open && tie == TIE_PRIVATE)
                access.withheld = it;
            else if (tie != TIE_NONE && image && image->kind == KIND_SHARED && !access.hidden)
                access.hidden = it;
        }
    }
    if (access.hidden)
        access.withheld = NULL;
    return access;
}
