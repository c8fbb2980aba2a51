#include "check/near_names.h"

#include "base/spelling.h"
#include "obj/cxx_readable.h"

// A spelling search reads every name, and past the first few, nobody reads its answers.
enum { MOST_OFFERS = 3, MOST_SPELLING_SEARCHES = 50 };

typedef struct Candidate Candidate;
struct Candidate {
    const Definition *definition;
    const char *name; // demangled
    Candidate *next;
};

// Of the system's names, only C's are worth offering: C++ ones come from their own headers.
static const Definition *definition_to_offer(const Name *name)
{
    const Definition *found = NULL;
    for (const Definition *at = name->definitions; at; at = at->next)
        if (at->node->image || (!found && name->text[0] != '_'))
            found = at;
    return found && !name->on_device && !(found->flags & SYMBOL_SYNTHETIC) ? found : NULL;
}

static void index_names(NearNames *near, Findings *findings)
{
    Arena *arena = findings->arena;
    // Backwards, so that the project's names come before the system's.
    for (size_t i = near->graph->names.count; i--;) {
        const Definition *definition = definition_to_offer(near->graph->names.items[i]);
        if (!definition)
            continue;
        const char *name = findings_demangle(findings, definition->name->text);
        const char *identifier = cxx_readable_identifier(arena, name);
        void **slot = map_slot(arena, &near->by_identifier, identifier);
        if (!*slot)
            vec_push(arena, &near->identifiers, identifier);
        Candidate *candidate = NEW(arena, Candidate);
        *candidate = (Candidate){definition, name, *slot};
        *slot = candidate;
    }
}

// The standard library puts some types in a namespace that depends on how it is configured.
static const char *diagnose_library(const char *used, const char *defined)
{
    static const struct {
        const char *sign, *help;
    } settings[] = {
        {"std::__1::",
         "one side is built with libc++ and the other is not: give both the same -stdlib"},
        {"std::__debug::",
         "only one side defines _GLIBCXX_DEBUG: define it for both, or for neither"},
        {"cxx11", "the two sides differ in _GLIBCXX_USE_CXX11_ABI: give both the same value"},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (!strstr(used, settings[i].sign) != !strstr(defined, settings[i].sign) &&
            (strstr(strstr(used, settings[i].sign) ? defined : used, "std::") ||
             strstr(used, "[abi:cxx11]") || strstr(defined, "[abi:cxx11]")))
            return settings[i].help;
    return NULL;
}

static bool have_one_name(Arena *arena, const char *a, const char *b)
{
    return text_equal(text_replace(arena, cxx_readable_stem(arena, a), "[abi:cxx11]", ""),
                      text_replace(arena, cxx_readable_stem(arena, b), "[abi:cxx11]", ""));
}

static const char *diagnose(Arena *arena, const char *symbol, const char *name,
                            const Candidate *candidate)
{
    bool used_as_c = text_equal(symbol, name);
    bool defined_as_c = text_equal(candidate->definition->name->text, candidate->name);
    if (defined_as_c && !used_as_c)
        return "it is defined as C, but used as C++: put the declaration in extern \"C\" { }";
    if (used_as_c && !defined_as_c)
        return "it is defined as C++, but used as C: give the definition extern \"C\"";
    if (!have_one_name(arena, name, candidate->name))
        return NULL;
    const char *help = diagnose_library(name, candidate->name);
    return help ? help : "make the declaration and the definition agree, or define this overload";
}

static void offer(Findings *findings, Finding *finding, const Candidate *candidate)
{
    const Definition *definition = candidate->definition;
    finding_note(findings, finding, "did you mean %s, defined in %s?", candidate->name,
                 definition->node->image ? definition->unit->label : definition->node->name);
}

void near_names_offer(NearNames *near, Findings *findings, Finding *finding)
{
    Arena *arena = findings->arena;
    if (!near->identifiers.count)
        index_names(near, findings);
    const char *name = finding->name;
    const char *identifier = cxx_readable_identifier(arena, name),
               *stem = cxx_readable_stem(arena, name);
    const Candidate *namesakes = map_get(&near->by_identifier, identifier);
    size_t limit = finding->notes.count + MOST_OFFERS, notes_before = finding->notes.count;

    for (const Candidate *at = namesakes; at && finding->notes.count < limit; at = at->next) {
        // A system function is no namesake of a method, nor of anything else in a scope.
        bool is_c = text_equal(at->name, identifier) &&
                    (at->definition->node->image || text_equal(stem, identifier));
        bool is_near = is_c || have_one_name(arena, name, at->name);
        if (is_near && !text_equal(at->name, name)) {
            offer(findings, finding, at);
            const char *help = diagnose(arena, finding->symbol, name, at);
            finding->help = help ? help : finding->help;
        }
    }
    if (finding->notes.count > notes_before)
        return;
    if (!namesakes && near->spellings_tried++ < MOST_SPELLING_SEARCHES) {
        const char *nearest = spelling_nearest(identifier, near->identifiers);
        size_t most_edits = strlen(identifier) / 5 + 1;
        if (nearest && spelling_distance(identifier, nearest, most_edits) <= most_edits)
            namesakes = map_get(&near->by_identifier, nearest);
    }
    for (const Candidate *at = namesakes; at && finding->notes.count < limit; at = at->next)
        if (!text_equal(at->name, name) && (at->definition->node->image || !strchr(stem, ':')))
            offer(findings, finding, at);
}
