// An object's sections, labels and relocations, in terms common to every format. A reader fills
// one in, and the facts that depend on how symbols are used are worked out from it, once for all.
#pragma once

#include "obj/reading.h"

typedef enum { ROLE_NONE, ROLE_DATA, ROLE_CODE, ROLE_EXCEPTIONS, ROLE_INITIALIZERS } Role;

typedef struct {
    uint64_t offset;  // of the bytes that it patches
    size_t label;     // any number: layout_label checks it
    uint64_t addend;  // how far the target is from the label
    bool is_indirect; // to a slot that holds the target's address, as in the GOT
} Reference;

typedef VEC(Reference) References;

typedef struct {
    Role role;
    View bytes;
    uint64_t size;    // zero-filled data has a size and no bytes
    uint64_t reached; // just past the furthest place in it that a short relocation leads to
    References references;
    unsigned priority;      // of the initialisers that it lists, where that is known; else 0
    unsigned exit_priority; // the same for finalisers
} Section;

// An entry of the file's symbol table.
typedef struct {
    const char *name; // NULL for one that only marks a place, such as a section's start
    size_t section;   // 0 if it is not defined in one
    uint64_t offset;
    uint64_t size; // where the format has none, up to the next label
    size_t symbol; // its index in the object's symbols, or NOT_LISTED
    bool is_local;
} Label;

typedef struct {
    const Reading *reading;
    VEC(Section) sections; // from 1
    VEC(Label) labels;
    VEC(Label *) sorted; // the named ones that are defined, by place; made when first needed
} Layout;

// A layout with that many blank labels and sections, section 0 included.
Layout layout_make(const Reading *reading, size_t sections, size_t labels);

// 0 unless the section is one of those two lists of the user's functions; the older one counts
// downwards.
unsigned layout_priority(const char *section, const char *array, const char *older);

// The label that a reference is relative to. A blank one if the file is damaged.
const Label *layout_label(const Layout *layout, const Reference *reference);

// The named label whose bytes include that place, or NULL.
const Label *layout_label_at(Layout *layout, size_t section, uint64_t offset);

// The named label that a reference reaches, or NULL.
const Label *layout_target(Layout *layout, const Reference *reference);

// The references that patch `size` bytes from `offset`.
References layout_references(const Layout *layout, size_t section, uint64_t offset, uint64_t size);

// Sorts the references, sets SYMBOL_UNREFERENCED and SYMBOL_REFERENCED, then runs those below.
void layout_find_facts(Layout *layout);
void layout_find_initializer(Layout *layout); // sets `has_initializer` and `has_finalizer`
void layout_mark_used_types(Layout *layout);  // sets SYMBOL_USED_BY_CODE
void layout_find_routines(Layout *layout);    // sets the object's `routines`
void layout_mark_caches(Layout *layout);      // sets SYMBOL_CACHE
void layout_mark_tags(Layout *layout);        // sets SYMBOL_TAG and SYMBOL_TAG_OR_EMPTY
void layout_take_fingerprints(Layout *layout);
