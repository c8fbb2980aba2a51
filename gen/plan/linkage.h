// How the members of a library hang together: which definition serves each use, and which members
// no split can separate.
#pragma once

#include "plan/symbol_table.h"

typedef struct {
    SymbolTable table;
    MemberUses all;         // the storage of the next two, which linkage_waive reuses
    MemberUses references;  // one for each of `table.users`, in the same order
    MemberUses constraints; // those that limit where members can go
    MemberUses hazards;     // those of them that are no plain references
    MemberUses waived;      // the hazards that linkage_waive has set aside
    Pairs bonds;            // members that the request keeps together
    uint32_t *group_of;     // by member; groups use only those with lower numbers
    Lists groups;
} Linkage;

Linkage linkage_build(Arena *arena, const PlanRequest *request);

// Lets prebuilt members go to different parts although they share a registry or a cached value.
// False if there are none.
bool linkage_waive(Arena *arena, const PlanRequest *request, Linkage *linkage);

// The references to one symbol.
static inline MemberUses linkage_references(const Linkage *linkage, uint32_t symbol)
{
    const uint32_t *starts = linkage->table.users.starts + symbol;
    return (MemberUses){linkage->references.items + starts[0], starts[1] - starts[0], 0};
}

// Who must be in the same part as whom or above it. Its cycles are the groups.
Lists linkage_graph(Arena *arena, uint32_t member_count, MemberUses references, Pairs bonds);
