// Comparing two definitions of a function where their objects cannot tell. Optimised copies differ
// for no reason, and a definition that is not inline has no fingerprint. Few are in real doubt, so
// their sources are compiled again, with debug information and without optimisation.
#pragma once

#include "check/checker.h"

typedef struct SecondLook SecondLook;

SecondLook *second_look_open(const Checker *checker);

// Whether the unit's source, rather than a header, defines the function or a class in its name.
// Otherwise two copies are likely to be one definition.
bool second_look_is_local(SecondLook *look, const Unit *unit, const char *symbol);

// The symbol as the unit's source gives it without optimisation. NULL if that cannot be had.
const Symbol *second_look_symbol(SecondLook *look, const Unit *unit, const char *symbol);

// Where the unit defines the function, or NOWHERE.
Place second_look_origin(SecondLook *look, const Unit *unit, const char *symbol);
