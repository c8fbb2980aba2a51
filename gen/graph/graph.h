// Who defines and who uses each symbol, image by image: every link, simulated.
//
// Say `app` links the shared library `io` and the archive `util`. The node for `app` holds a unit
// for each of its own objects and for each member of `util` that the linker would pull in. What
// those units define are its definitions. What they use and do not define are its imports, and
// each import leads to the definition in `io` that satisfies it, or to the one that was meant to.
#pragma once

#include "base/map.h"
#include "model/link_line.h"
#include "model/model.h"
#include "obj/elf/linker_script.h"
#include "obj/elf/version_script.h"
#include "obj/object.h"

typedef struct Node Node;
typedef struct Definition Definition;
typedef struct Import Import;
typedef struct LinkInputs LinkInputs;
typedef VEC(Node *) Nodes;
typedef VEC(Definition *) Definitions;

// One per distinct symbol name. Local symbols have none.
typedef struct {
    const char *text;        // mangled
    Definition *definitions; // at most one per node, latest node first
    Import *imports;         // the same
    Definition *offers;      // those definitions that some link could use, chained by `next_offer`
    uint32_t definition_count;
    bool on_device;       // GPU code has names of its own
    bool is_in_library;   // a shared library or module of the project defines it
    Definitions *by_node; // all of them by Node.index, if there are many; else NULL
} Name;

// An object file. An archive's member is one unit, however many images pull it in.
typedef struct {
    const char *label; // as a user names it: its source, or `libx.a(y.o)`
    const Source
        *source; // NULL in a library from outside the project, and for the link line itself
    const Object *object;
    const Node *home;      // the image or archive that lists it
    size_t position;       // among that one's units
    Nodes pulled_by;       // the images that take it from its archive
    const Node *wanted_by; // the image now being linked, if it may need this member
    Name **used;           // the names of its undefined symbols, under `only_used_names`
} Unit;

typedef VEC(Unit *) Units;

// Whether other images can use a definition, and if not, what stops them.
typedef enum {
    EXPORTED,
    HIDDEN_IN_OBJECT,  // no export macro
    HIDDEN_IN_ARCHIVE, // pulled from an archive with private symbols
    HIDDEN_BY_SCRIPT,  // local in the version script
    HIDDEN_BY_LIST,    // left out by a module's `exports`, or by computed visibility
} Exposure;

// The definition that wins within one node.
struct Definition {
    Name *name;
    const Symbol *symbol;
    Unit *unit;
    const Node *node;
    unsigned flags; // of every symbol of this name in the node, references included
    Exposure exposure;
    bool imported;         // some import leads here
    bool has_private_copy; // one of its copies came from a private archive
    uint32_t position;     // among its node's definitions
    Definition *next, *next_offer;
    Definition *other_member; // in an archive: the same name's other definitions, in no order
};

typedef struct {
    const Unit *unit;
    const Symbol *symbol; // the reference
} Use;

typedef VEC(Use) Uses;

// A name that a node uses and does not define.
struct Import {
    Name *name;
    const Node *node;
    Uses uses; // empty if only the link line or the startup code asks for it
    // An export of a library on the link line; failing that, the likeliest definition in the
    // project, be it hidden or not linked. NULL if there is neither.
    Definition *provider;
    unsigned flags;     // of all its uses together
    bool linked;        // the provider's node is on the link line, where the linker finds it
    bool is_misordered; // it is on the link line, but before what needs it
    bool has_choice;    // it is not linked, and another unlinked one would do as well
    bool optional;      // every use is weak, or in code that the linker drops
    bool for_library;   // a shared library on the link line needs it too
    bool allowed;       // may stay undefined, or is made by the linker
    bool is_deferred;   // allowed by the link, but the loader must find it
    Import *next;
};

// A unit's symbol that stands for a definition of the same node: the winner, a loser or a use.
typedef struct {
    const Definition *definition;
    Use use;
} Mention;

// A strong definition that met another in the same image.
typedef struct {
    const Definition *first;
    const Unit *second;
} Clash;

// A library on a node's link line.
typedef struct {
    Node *node;
    bool keep;          // loaded, or taken whole, even if nothing in it is named
    unsigned group;     // as in Link
    bool by_umbrella;   // likewise
    bool is_reexported; // likewise
    bool used;          // it satisfies a strong reference
    bool is_loaded;     // a shared library whose exports the linker remembers
} Edge;

// An input that the linker may refuse.
typedef struct {
    const Unit *unit;
    const char *file; // the name that the linker knows it by, with no folder
    const char *fault, *help;
    bool is_foreign;       // it is for another platform
    const char *complaint; // what the linker said of it; may be NULL
} Misfit;

typedef VEC(Misfit) Misfits;

// How a linker treats the order of its inputs.
typedef enum {
    LINKER_LOOKS_BACK, // it remembers all that it has passed: lld, Apple's and Microsoft's
    LINKER_MOLD,       // it sees the whole line at once, and orders what it takes by that
    LINKER_GOLD,       // it returns to an archive only inside a group
    LINKER_BFD,        // and it forgets a shared library that was not needed when it came
} LinkerKind;

static inline bool linker_looks_back(LinkerKind linker)
{
    return linker == LINKER_LOOKS_BACK || linker == LINKER_MOLD;
}

// An image of the project, or a library from outside it. An archive's node holds all its members.
struct Node {
    size_t index; // Image.index; outside libraries come after the images
    const char *name;
    const Image *image;   // NULL outside the project
    const char *path;     // absolute; NULL inside the project
    const char *found_as; // its name before symbolic links were followed; likewise
    bool lacks_index;     // an outside archive that `ranlib` has not seen
    bool is_archive;      // its members are pulled into those that link it
    bool is_toolchain;    // a runtime library or startup file: only what it defines is known
    bool is_read;
    bool lacks_library;     // an outside library on its link line is not there
    bool lacks_export_file; // nor is a list of its exports
    bool was_tried;         // a trial link named all that it lacks, despite `unknown`
    bool exports_all;       // a DLL whose linker exports what no object marks
    bool links_are_whole;   // it and the images that it links were read in full
    bool is_resolved;       // and they define all that it needs, so its unused links are known
    Strings unknown;        // why it, or some outside library of its, could not be read
    Strings missing;        // the inputs on its link line that the linker cannot find either
    Misfits refused;        // and those that it finds, and will not take
    Strings
        export_files; // absolute: the version scripts, .def files and export lists that it reads
    const VersionScript *version_script; // all of them as one, Mach-O's lists too; may be NULL
    LinkLine line;
    LinkPolicy policy;       // the line's, and what its linker scripts add
    ScriptSections sections; // known only with the outside libraries
    LinkerKind linker;       // asked only if it matters
    VEC(Edge) links; // in link order, outside libraries last; for one of those, all that it loads
    Units units;     // its own, in the order of Image.sources, then those pulled in
    Definitions definitions;
    VEC(Import *) imports;
    VEC(Clash) clashes;
    VEC(Mention) mentions;              // only if asked for, or under an automatic boundary
    uint64_t sizes[SECTION_KIND_COUNT]; // the sums over `units`
};

typedef struct {
    // Also reads the libraries from outside the project. Without them, a name that one of those
    // provides has no provider, or has a namesake in the project.
    bool outside;
    // With `outside`: also reads what those load, and has the linker try any link that seems to
    // fail.
    bool is_thorough;
    bool skip_unbuilt;    // an image with a missing object or summary is left unread, not an error
    bool only_used_names; // faster: leaves out the definitions of names that nothing refers to
    bool lists_mentions;
    bool
        lists_linked_imports; // a file that is already linked uses names, as well as providing them
    const Objects *objects;   // by Image.index, if the front end has had to read them
    const LinkInputs *inputs; // of the only image, if it has had to find them
    LinkerKind linker;        // of the images that have no link command
} GraphOptions;

typedef struct {
    const Model *model;
    GraphOptions options;
    Nodes nodes;      // one per image, read or not: graph->nodes.items[image->index]
    Nodes outside;    // libraries that the images link, the toolchain's included
    bool is_complete; // every object of every image was read
    VEC(Name *) names;
    Map host_names, device_names;
} Graph;

// Reads `images` and all that they link, from their summaries or else their objects.
Graph *graph_load(Arena *arena, const Model *model, Images images, GraphOptions options,
                  Diags *diags);

// A host symbol by its mangled name, or NULL.
Name *graph_find(const Graph *graph, const char *mangled);

// The same for a symbol of either kind.
Name *graph_find_symbol(const Graph *graph, const Symbol *symbol);

// Likewise, but made if it is new.
Name *graph_intern(Arena *arena, Graph *graph, const Symbol *symbol);

// NULL if `node` does not define `name`.
Definition *graph_definition(const Name *name, const Node *node);

// NULL if `node` does not import `name`.
static inline const Import *graph_import(const Name *name, const Node *node)
{
    const Import *import = name ? name->imports : NULL;
    while (import && import->node != node)
        import = import->next;
    return import;
}

// NULL if it is prebuilt.
static inline const Compile *unit_compile(const Unit *unit)
{
    return unit->source ? unit->source->compile : NULL;
}

// The node's `export_files` as a user names them, joined by "or".
const char *graph_export_files(Arena *arena, const Model *model, const Node *node);

// To GNU ld for Windows, a weak definition is none: it satisfies only weak references.
static inline bool node_ignores(const Node *node, const Symbol *definition)
{
    return (definition->flags & SYMBOL_WEAK_DEFAULT) && node->linker == LINKER_BFD;
}

// Whether every one of an image's objects was read.
static inline bool node_is_whole(const Node *node)
{
    return node->is_read && !node->image->unbuilt.count;
}

// Why the node may hold more than was read, or NULL.
static inline const char *node_gap(const Node *node)
{
    if (node->unknown.count)
        return node->unknown.items[0];
    return node->image && !node_is_whole(node) ? "some objects are missing" : NULL;
}

// Whether it is a library that the loader maps: neither an archive nor a program.
static inline bool node_is_shared(const Node *node)
{
    return node->image && (node->image->kind == KIND_SHARED || node->image->kind == KIND_MODULE);
}

// A shared library that is neither the project's nor the toolchain's.
static inline bool node_is_outside_library(const Node *node)
{
    return !node->image && !node->is_archive && !node->is_toolchain;
}

static inline bool node_is_program(const Node *node)
{
    return node->image && node->image->kind == KIND_EXECUTABLE;
}

// Whether the import leads to another image of the project: a reference that crosses a boundary.
static inline bool import_crosses(const Import *import)
{
    return import->provider && import->provider->node->image;
}

static inline bool import_is_satisfied(const Import *import)
{
    return import->linked && import->provider->exposure == EXPORTED;
}
