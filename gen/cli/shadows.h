// A new header can hide one that an object was compiled with, and Ninja knows only the old one.
#pragma once

#include "model/model.h"

// Removes the objects that would now compile with another header, so that Ninja makes them again.
bool shadows_evict(Arena *arena, const Model *model, Diags *diags);
