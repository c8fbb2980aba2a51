// The folders of a library's members. An archive counts as a folder.
#pragma once

#include "plan/plan.h"

// The folder or the archive that holds a member.
const char *folders_holder(Arena *arena, const char *match_path);

// Each member's folder, cut short at `depth` levels below the one that they all share. A member
// that lies higher has its own folder, without the subfolders.
Strings folders_at(Arena *arena, Members members, uint32_t depth);

// The depth beyond which those no longer change; at least 1.
uint32_t folders_deepest(Arena *arena, Members members);
