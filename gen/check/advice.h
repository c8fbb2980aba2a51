// Wording that several findings share.
#pragma once

#include "check/finding.h"

// The export macro that the definition should carry, or NULL if its image has none.
const char *advice_macro(const Definition *definition);

// These set the help or the repair of a finding about a definition.

// "add MACRO to the class", or "to the declaration".
void advice_add_macro(Arena *arena, Finding *finding, const char *macro);

// How to export a definition that is not exported.
void advice_export(Arena *arena, Finding *finding, const Model *model);

// Where the project declares the node: its part, or its target. NOWHERE outside the project.
Place advice_place(const Node *node);

// A place in a unit's debug information, as a user names it.
Place advice_debug_place(Arena *arena, const Model *model, const Unit *unit, Place place);
