// The images that each have a copy of one name, and which of those meet in one process.
#pragma once

#include "check/checker.h"

enum { MOST_IMAGES = 4 }; // that a finding names

// One image's copy of something.
typedef struct {
    const Node *node;
    const Definition *definition; // NULL for local data
    bool matters;                 // it makes a fault of any copy that it loads with
} ImageCopy;

typedef VEC(ImageCopy) Copies;

typedef bool CopyTest(const Checker *checker, const Definition *definition);

// A quick test, which most names fail.
static inline bool copies_may_collide(const Name *name)
{
    const Definition *first = name->definitions;
    // Two programs never share a process.
    return name->is_in_library && first->next && !name->on_device &&
           !(first->flags & SYMBOL_SYNTHETIC);
}

// Keeps the copies that share a process with another, where one of those there matters. Modules
// join their hosts' processes only if `with_modules`.
Copies copies_keep_colliding(const Checker *checker, Copies copies, bool with_modules);

// The same for a name's definitions in linked images. `counts` picks those; NULL picks all.
Copies copies_find_colliding(const Checker *checker, const Name *name, CopyTest *counts,
                             CopyTest *matters, bool with_modules);

// Whether the definition is hidden, or the platform's loader does not unify exported data.
bool copies_are_not_unified(const Checker *checker, const Definition *definition);

// For sorting, in the order of the images.
int copies_compare(const void *left, const void *right);

const char *copies_list_images(Arena *arena, Copies copies);
void copies_add_holders(const Checker *checker, Finding *finding, Copies copies);
