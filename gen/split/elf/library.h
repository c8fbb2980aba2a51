// An ELF library on its way into parts. Each pass fills in some of this, in the order below.
//
// Say a.o defines the hidden function `f`, and b.o, in another part, calls it. The copy of a.o
// gains an exported alias, `f.cleave.123`, and the copy of b.o refers to that instead. The number
// comes from the library's soname, so no other library's symbol can take the alias's place. If `f`
// is one that a program could replace in the merged library, b.o keeps its name, so a program still
// can.
#pragma once

#include "obj/elf/rewrite.h"
#include "split/elf/trampolines.h"
#include "split/job.h"
#include "split/steps.h"

typedef struct ElfMember ElfMember;

// A name that the library defines.
typedef struct {
    const Global *winner; // the definition that the merged link takes; NULL if it has no default
    uint32_t member;      // that has it
    Scope scope;          // the narrowest of all its mentions
    uint64_t size, alignment;    // the largest of its common copies
    const Placeholder *exported; // by the merged link; or NULL
    bool is_preemptible;
    bool is_wanted;        // by live code in another part
    VEC(int64_t) offsets;  // from it, at which that code needs an alias
    const ElfMember *user; // the first to have such code

    // Only in a lazy part.
    const char *body;     // the name of its code, once trampolines take its other names
    bool is_bound_inside; // its own part calls it directly, not through a trampoline
    Numbers copied_in;    // the other lazy parts that keep copies of their own
} ElfEntity;

struct ElfMember {
    const Unit *unit;
    Outline outline;
    ElfEntity **entities; // by global; NULL if the library does not define it
    bool *is_dropped;     // by group: an earlier one has its signature
    bool *is_live;        // by section, and then by global
    Changes changes;
    uint64_t content; // a hash of its bytes
};

typedef struct {
    ElfInterface exports;             // what the merged link would export, and this part defines
    ElfInterface stub;                // what the other parts use of it
    uint64_t imports;                 // a hash of what it uses of them
    Strings sources;                  // C files, to be linked into it last
    Strings flags;                    // for its linker alone
    VEC(const Global *) old_versions; // the exports that have no default version
    bool searches;                    // the loader looks for outside libraries on its behalf
    Trampolines trampolines;          // if it is lazy
} ElfPart;

typedef struct {
    Job *job;
    VEC(ElfMember) members;
    ElfPart *parts;
    VEC(ElfEntity) entities; // by Definition.position
    uint16_t machine;
    const char *suffix;      // of every private name
    Strings made;            // names that the linker defines, and the merged link's script may hide
    Strings wrapped;         // the C library's functions that the runtime stands in for
    Strings placing;         // for each part's link, to put GPU code out of the way
    Strings kept;            // names that other parts use after all, as an earlier try has shown
    Strings revived;         // those that this try has shown
    const char *init, *fini; // aliases of what the merged link has in DT_INIT and DT_FINI, or NULL
    const MergedLink *lazy_link;  // the job's, less the libraries that --as-needed drops
    const MergedLink *eager_link; // and less those that only lazy parts use
} ElfLibrary;

// resolution.c: reads the members, and finds the definition and the groups that win.
void *resolution_read_member(const Unit *unit, Worker worker);
bool resolution_find(ElfLibrary *library);

// Whether the member has the global, and the merged link would use that copy.
bool resolution_wins(const ElfMember *member, const Global *global);

// exports.c: finds what the merged link would export, and hides the rest.
Status exports_find(ElfLibrary *library);

// liveness.c: finds the sections that the merged link would keep, and the globals that they use.
void liveness_find(ElfLibrary *library);

// as_needed.c: sets the two links, which name the outside libraries that the merged link keeps.
void as_needed_settle(ElfLibrary *library);

// lazy.c: lets a lazy part keep its own inline code and constants, so that it loads no other for
// them.
void lazy_keep_copies(ElfLibrary *library);

// crossings.c: finds what the parts use of each other.
void crossings_find(ElfLibrary *library);

// crossings.c: has the entity exported under a private name, and returns that.
const char *crossings_alias(ElfLibrary *library, ElfEntity *entity);

// assignments.c: gives each --defsym to a part.
bool assignments_place(ElfLibrary *library);

// runtime.c: the function that -init or -fini names (`flag` is "init" or "fini"), or the default;
// and the pass that has the runtime call the two, in place of the loader.
const char *runtime_loader_hook(const Job *job, const char *flag);
void runtime_take_loader_hooks(ElfLibrary *library);

// lazy.c: puts trampolines in place of the lazy parts' functions, and refuses any use of their
// data.
bool lazy_divert(ElfLibrary *library);
void lazy_add_name(ElfLibrary *library, const ElfEntity *entity, const char *name);

// crossings.c: leads each reference to its winner, whichever part that is in.
void crossings_connect(ElfLibrary *library);

// runtime.c: hands the initialisers and finalisers to code that runs them in the merged order.
bool runtime_write(ElfLibrary *library);

// search.c: has outside libraries looked for where the merged library's would be.
void search_arrange(ElfLibrary *library);

// search.c: the link that the umbrella's is made from, and its imports as that link needs them.
const MergedLink *search_umbrella_link(const ElfLibrary *library);
void search_loosen_imports(const ElfLibrary *library, ElfInterface *interface);

// lazy_libraries.c: narrows `eager_link`.
void lazy_libraries_drop(ElfLibrary *library);

// lazy.c: once the parts are signed, gives the hub the trampolines and the lazy parts' seals.
void lazy_write(ElfLibrary *library);

// lazy.c: leaves what the umbrella must show of a linked lazy part.
void lazy_reduce_interface(const ElfLibrary *library, ElfInterface *interface);

// NULL unless a member defines the name.
static inline ElfEntity *library_entity(const ElfLibrary *library, const char *name)
{
    const Definition *definition = job_definition(library->job, name);
    ElfEntity *entity = definition ? &library->entities.items[definition->position] : NULL;
    return entity && entity->winner ? entity : NULL;
}

// The last eager part, which has the runtime.
static inline ElfPart *library_hub(const ElfLibrary *library)
{
    return &library->parts[library->job->eager_count - 1];
}

// Whether even its own part reaches it through a trampoline.
static inline bool entity_is_diverted(const ElfEntity *entity)
{
    return entity->body && !entity->is_bound_inside;
}

static inline uint32_t library_part_of(const ElfLibrary *library, const ElfMember *member)
{
    return library->job->part_of[member - library->members.items];
}

static inline bool member_drops(const ElfMember *member, uint32_t section)
{
    uint32_t group = member->outline.group_of[section];
    return group != NONE && member->is_dropped[group];
}
