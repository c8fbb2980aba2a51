// Proposing a split of a library into parts that keep within limits and cut few symbols.
// Planning reads and writes nothing, and the same request always gives the same plan.
#pragma once

#include "base/lists.h"
#include "check/lazy_data.h"
#include "check/likeness.h"
#include "graph/graph.h"

enum { PLAN_MOST_PARTS = 1000 };

// One object file of the library.
typedef struct {
    const char *name;       // as reported: a source, an object or `libx.a(y.o)`
    const char *match_path; // as a part's patterns see it; members that share one stay together
    const char *file;       // what a CMake target would list
    const Object *object;
    bool prebuilt;    // what it hides cannot be exported
    const char *home; // the part that it is in today, or NULL
    const char *pin;  // the part that it must go to, or NULL
    CodeGeneration generation;
    const char *source_path; // if `match_path` is an object's; else NULL
    bool is_taken_by_need;   // from an archive, and only because something names it
} Member;

typedef VEC(Member) Members;

// The path by which it has a folder, and may lend a part its name.
static inline const char *member_path(const Member *member)
{
    return member->source_path ? member->source_path : member->match_path;
}

// A part that the library has today.
typedef struct {
    const char *name;
    Budget limits;
} Home;

typedef struct {
    const char *library; // NULL for bare files
    Format format;
    BoundaryKind boundary;
    Strings wrapped;                     // the names that its link gives to --wrap
    Strings assignments;                 // and what it gives to --defsym
    LinkerKind linker;                   // if that is known
    const VersionScript *version_script; // may be NULL
    bool is_symbolic;                    // it binds to its own exports
    Map rivals;             // by name: the Node of another library or program that defines it too
    Strings accepted_state; // patterns of names for which duplicate-state is suppressed
    Strings taken_names;    // that no new part may have
    Members members;
    VEC(Home) homes;
    Strings lazy;          // the parts that load at the first call
    bool closes_lazy;      // they take in the users of their data
    VEC(Numbers) together; // sets of members
    // Under computed visibility, the names that are exported wherever the parts are cut. Otherwise
    // NULL, and the objects tell.
    const Map *exported;
    uint32_t part_count;     // 0 for as few as fit
    Budget limits;           // of a part that is none of `homes`
    Budget flagged;          // those that flags set
    Budget platform;         // those that hold where neither a flag nor a budget does
    Objects pulled;          // what the library takes from static libraries, which is no member
    bool balance;            // keep the sizes near to one another, as far as they can be
    bool is_inexact;         // bonds may be waived, if nothing fits otherwise
    bool may_turn_automatic; // a marked request that is refused becomes an automatic one
    // The homes are the plan. A member moves only to join what it is bound to, and one with no home
    // joins its first user.
    bool is_given;
    bool keeps_homes;    // with no `part_count`, there are at least as many parts as homes
    bool numbers_parts;  // new parts are part1, part2 and so on, whatever they hold
    bool by_folder;      // parts are whole folders, at the shallowest depth that fits
    Strings folders;     // for one such depth, each member's; those that share one stay together
    const Graph *merged; // from an earlier plan for the same members, to save time; may be NULL
    unsigned threads;
} PlanRequest;

typedef struct {
    const char *name;
    uint64_t size, exports;
    Budget limits;
    Numbers members; // in the request's order
    Strings deps;
    const char *file; // once it is linked
    bool is_lazy;
} PlanPart;

// A symbol that one member uses and another provides.
typedef struct {
    const char *symbol;
    uint32_t user, provider;
    const char *binds; // why the two must share an image, as bond_reason words it; or NULL
    bool is_waivable;  // the bond only orders a registry or shares a cache
} MemberUse;

typedef VEC(MemberUse) MemberUses;

typedef struct OversizedGroup OversizedGroup;

typedef enum {
    PLAN_FITS,
    PLAN_GROUP_TOO_LARGE,  // members that cannot be separated are over a limit
    PLAN_PINS_INSEPARABLE, // two such members are pinned to different parts
    PLAN_TOO_FEW_GROUPS,   // more parts were asked for than there are separable groups
    PLAN_TOO_FEW_PARTS,    // the limits or the pins need more parts than were asked for
    PLAN_GIVEN_TOO_LARGE,  // a part of the plan that was given is over a limit
    PLAN_LAZY_DATA,        // a lazy part has data that others need
    PLAN_INEXACT,          // only parts that break the `waived` bonds fit
    PLAN_NOT_FOUND,        // none of those, but the search found no fit
} PlanOutcome;

typedef struct {
    PlanOutcome outcome;
    uint64_t total_size;

    const Graph *merged; // one node, with a unit for each member

    VEC(PlanPart) parts; // under a marked boundary, dependencies first
    uint64_t cut_symbols;
    uint64_t unexported;    // of the cut symbols: those that still need an export macro
    size_t moved;           // members that leave their homes
    MemberUses waived;      // the bonds that the parts break, one for each symbol
    uint64_t balanced_size; // the most that balance allows a part, if that is below the limits
    uint64_t bound_size;    // of the largest inseparable group, if that is more than a fair share

    Numbers deferred; // members with initialisers that had to join a lazy part

    // Why nothing fits.
    VEC(LazyData) lazy_data;
    Numbers group; // the members at fault: those of its cycle first, then by size
    uint64_t group_size, group_exports;
    size_t cycle_length; // of the longest cycle that references alone make in it; or 0
    uint64_t cycle_size;
    Budget group_limits;
    // The references to remove to break the group up. None if it is one member, or if the request
    // itself holds it together.
    MemberUses breakers;
    OversizedGroup *oversized; // what refusal_breakers needs to find them, or NULL
    MemberUses bonds;          // if the groups are too few: what binds members that no cycle does
    uint32_t possible_parts;   // the nearest number of parts that might do; 0 if none is known
} Plan;

uint64_t member_size(const Member *member);

// The request has at least one member.
Plan plan_make(Arena *arena, const PlanRequest *request);
