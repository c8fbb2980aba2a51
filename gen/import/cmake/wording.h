// Repairs, as they are written in CMakeLists.txt.
#pragma once

#include "model/repair.h"

const char *cmake_word_repair(Arena *arena, Repair repair);
