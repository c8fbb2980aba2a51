// A name can match a pattern only if it holds each piece of text between the wildcards. So a set
// files each pattern in a trie, under the piece that the fewest others share: `db::*_v17` may go
// under `_v17`. Walking the trie from each letter of a name finds the few patterns worth trying.
#include "graph/pattern.h"

#include <limits.h>

#include "base/glob.h"
#include "obj/cxx_readable.h"
#include "obj/demangle.h"

static bool matches_readable(const char *pattern, const char *name)
{
    if (glob_match_name(pattern, name))
        return true;
    char stem[1024];
    size_t length = cxx_readable_stem_length(name);
    if (!name[length] || length >= sizeof stem)
        return false;
    memcpy(stem, name, length);
    stem[length] = '\0';
    return glob_match_name(pattern, stem);
}

bool pattern_matches(const char *pattern, const char *mangled, const char *demangled)
{
    if (glob_match_name(pattern, mangled) || matches_readable(pattern, demangled))
        return true;
    const char *bare = cxx_readable_parse(demangled).name;
    return bare != demangled && matches_readable(pattern, bare);
}

typedef struct Trie Trie;
struct Trie {
    char letter;
    Trie *child, *sibling;
    Numbers patterns; // filed under the text that leads here
    size_t visit;     // the last search to try them
};

struct PatternSet {
    Arena *arena;
    Strings patterns;
    Trie *starts[UCHAR_MAX + 1]; // by first letter
    Trie bare;                   // for patterns that are all wildcards
    size_t searches;
    Numbers found;
};

static Trie **find_letter(Trie **link, char letter)
{
    while (*link && (*link)->letter != letter)
        link = &(*link)->sibling;
    return link;
}

static Trie *insert(PatternSet *set, const char *piece)
{
    Trie *node = &set->bare;
    for (Trie **link = &set->starts[(unsigned char)*piece]; *piece; link = &node->child) {
        link = find_letter(link, *piece);
        node = *link = *link ? *link : NEW(set->arena, Trie);
        node->letter = *piece++;
    }
    return node;
}

// `uses` counts the patterns that have each piece. Of equally rare ones, a longer is in fewer
// names.
static const char *rarest(const Map *uses, Strings pieces)
{
    const char *best = "";
    size_t fewest = SIZE_MAX;
    EACH (piece, pieces) {
        size_t count = *(size_t *)map_get(uses, piece);
        if (count < fewest || (count == fewest && strlen(piece) > strlen(best))) {
            best = piece;
            fewest = count;
        }
    }
    return best;
}

PatternSet *pattern_set_make(Arena *arena, Strings patterns)
{
    PatternSet *set = NEW(arena, PatternSet);
    set->arena = arena;
    set->patterns = patterns;
    Map uses = {0};
    Strings *pieces = NEW_ARRAY(arena, Strings, patterns.count);
    for (size_t i = 0; i < patterns.count; i++) {
        pieces[i] = text_split(arena, patterns.items[i], "*?");
        EACH (piece, pieces[i])
            ++*MAP_VALUE(arena, &uses, piece, size_t);
    }
    for (uint32_t i = 0; i < patterns.count; i++) {
        Trie *node = insert(set, rarest(&uses, pieces[i]));
        vec_push(arena, &node->patterns, i);
    }
    return set;
}

static void try_patterns(PatternSet *set, Trie *node, const char *mangled, const char *demangled)
{
    if (node->visit == set->searches)
        return;
    node->visit = set->searches;
    EACH (position, node->patterns)
        if (pattern_matches(set->patterns.items[position], mangled, demangled))
            vec_push(set->arena, &set->found, position);
}

Numbers pattern_set_find(PatternSet *set, const char *mangled, const char *demangled)
{
    set->searches++;
    set->found.count = 0;
    try_patterns(set, &set->bare, mangled, demangled);
    Strings forms = STRINGS(mangled, demangled == mangled ? "" : demangled);
    EACH (form, forms) {
        for (const char *start = form; *start; start++) {
            Trie *node = set->starts[(unsigned char)*start];
            for (const char *at = start; node; node = *find_letter(&node->child, *++at))
                try_patterns(set, node, mangled, demangled);
        }
    }
    return set->found;
}

bool *pattern_select(Arena *arena, Strings patterns, Strings names)
{
    bool *selected = NEW_ARRAY(arena, bool, names.count);
    if (!patterns.count)
        return selected;
    Arena scratch = {0};
    PatternSet *set = pattern_set_make(&scratch, patterns);
    Strings demangled = demangle_all(&scratch, names);
    for (size_t i = 0; i < names.count; i++)
        selected[i] = pattern_set_find(set, names.items[i], demangled.items[i]).count;
    arena_free(&scratch);
    return selected;
}
