// Repairs, as they are written in cleave.lua.
#pragma once

#include "model/repair.h"

const char *manifest_word_repair(Arena *arena, Repair repair);
