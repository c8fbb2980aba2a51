// Which of the links of a split each word of the user's command is for. Each format has its rules.
#pragma once

#include "split/merged_link.h"

typedef enum {
    FOR_NONE = 0, // the splitter does what it asks
    FOR_STUB = 1 << 0,
    FOR_PROBE = 1 << 1,     // the link that shows what the merged library would export
    FOR_REHEARSAL = 1 << 2, // the link that shows what it would take
    FOR_UMBRELLA = 1 << 3,
    FOR_PART = 1 << 4,
    FOR_LOADED = FOR_UMBRELLA | FOR_PART,
    FOR_ALL = FOR_STUB | FOR_PROBE | FOR_REHEARSAL | FOR_LOADED,
    SHAPES_EXPORTS = 1 << 5,
    REFUSED = 1 << 6,
    OF_DRIVER = 1 << 7, // the rule is for a driver's flags too, although they have no value
} LinkPurpose;

typedef struct {
    unsigned purposes;
    const char *patterns; // separated by spaces; a flag is spelt `name` or `name=value`
} FlagRule;

// The first rule that matches is taken, and the last has no patterns. A linker's flag that matches
// none is refused. Allow a flag only if passing it to each file has the same effect as passing it
// to the merged link.
typedef const FlagRule *FlagRules;

unsigned flag_rules_purposes(FlagRules rules, const MergedLink *link, const LinkArgument *argument);

// Refuses each flag whose meaning for a library of several files is not known.
bool flag_rules_check(FlagRules rules, const MergedLink *link, Diags *diags);

// The command for one purpose, with no output. `first` goes before all the user's arguments, and
// `objects` where the first of the user's objects stood.
Strings flag_rules_command(Arena *arena, FlagRules rules, const MergedLink *link,
                           LinkPurpose purpose, Strings first, Strings objects);

// The value of each flag of that name: "" if it has none.
Strings flag_rules_values(Arena *arena, const MergedLink *link, const char *name);

// The last of those, or NULL.
const char *flag_rules_value(Arena *arena, const MergedLink *link, const char *name);
