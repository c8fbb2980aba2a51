#include "check/finding.h"

#include "obj/cxx_name.h"
#include "obj/demangle.h"

static const char *key_of(Arena *arena, Code code, const char *symbol, const char *image)
{
    return text_format(arena, "%d\n%s\n%s", (int)code, image, demangle_fold_variant(arena, symbol));
}

// A wrong macro accounts for a missing export, either of them for a leak, and all three for what an
// outsider cannot link.
static bool has_deeper_cause(const Findings *findings, Code code, const char *symbol,
                             const char *image)
{
    static const Code depths[] = {CODE_WRONG_API_MACRO, CODE_MISSING_EXPORT, CODE_INLINE_LEAK,
                                  CODE_UNRESOLVED_IN_CONSUMER};
    for (size_t i = 0; i < COUNT_OF(depths); i++)
        for (size_t deeper = 0; depths[i] == code && deeper < i; deeper++)
            if (findings_find(findings, depths[deeper], symbol, image))
                return true;
    return false;
}

Finding *findings_add(Findings *findings, Code code, const char *symbol, const char *image)
{
    Arena *arena = findings->arena;
    void **slot = map_slot(arena, &findings->known, key_of(arena, code, symbol, image));
    if (!*slot) {
        const char *name = findings_demangle(findings, symbol);
        Finding *finding = *slot = NEW(arena, Finding);
        *finding = (Finding){.code = code, .symbol = symbol, .name = name, .image = image};
        finding->level = code_table[code].level;
        if (!has_deeper_cause(findings, code, symbol, image))
            vec_push(arena, &findings->list, finding);
    }
    return *slot;
}

void findings_expect(Findings *findings, const char *symbol)
{
    if (cxx_name_mangling(symbol) == MANGLING_MSVC)
        vec_push(findings->arena, &findings->expected, symbol);
}

const char *findings_demangle(Findings *findings, const char *symbol)
{
    demangle_ahead(findings->arena, &findings->demangled, findings->expected);
    findings->expected.count = 0;
    void **slot = map_slot(findings->arena, &findings->demangled, symbol);
    if (!*slot)
        *slot = (void *)demangle_all(findings->arena, STRINGS(symbol)).items[0];
    return *slot;
}

Finding *findings_find(const Findings *findings, Code code, const char *symbol, const char *image)
{
    return map_get(&findings->known, key_of(findings->arena, code, symbol, image));
}

Finding *findings_add_about(Findings *findings, Code code, const Definition *definition)
{
    Finding *finding = findings_add(findings, code, definition->name->text, definition->node->name);
    if (!finding->definition) {
        finding->definition = definition;
        finding->defined_in = definition->unit->label;
    }
    return finding;
}

void finding_add_user(Findings *findings, Finding *finding, const char *image, const char *source)
{
    vec_push(findings->arena, &finding->used_by, (User){image, source ? source : ""});
}

void finding_add_import(Findings *findings, Finding *finding, const Import *import)
{
    EACH (use, import->uses)
        finding_add_user(findings, finding, import->node->name, use.unit->label);
    if (!import->uses.count)
        finding_add_user(findings, finding, import->node->name, NULL);
}

void finding_note(Findings *findings, Finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *note = text_vformat(findings->arena, format, arguments);
    va_end(arguments);
    strings_add(findings->arena, &finding->notes, note);
}

void findings_skip(Findings *findings, const char *check, const char *format, ...)
{
    Arena *arena = findings->arena;
    va_list arguments;
    va_start(arguments, format);
    const char *reason = text_vformat(arena, format, arguments);
    va_end(arguments);
    if (map_add(arena, &findings->known, key_of(arena, CODE_COUNT, reason, check)))
        vec_push(arena, &findings->skipped, (Skip){check, reason, false});
}

void findings_excuse_skips(Findings *findings, size_t first)
{
    for (size_t i = first; i < findings->skipped.count; i++)
        findings->skipped.items[i].is_inherent = true;
}

// The order stays, since the message names the first.
static void drop_repeated_users(Finding *finding)
{
    if (finding->used_by.count < 2)
        return;
    Arena scratch = {0};
    Map seen = {0};
    vec_filter(&finding->used_by, user,
               map_add(&scratch, &seen, text_format(&scratch, "%s\n%s", user.image, user.source)));
    arena_free(&scratch);
}

static int compare_findings(const void *left, const void *right)
{
    const Finding *a = *(Finding *const *)left, *b = *(Finding *const *)right;
    int order = a->level != b->level ? (int)a->level - (int)b->level : (int)a->code - (int)b->code;
    order = order ? order : strcmp(a->image, b->image);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : strcmp(a->message, b->message);
}

void findings_settle(Findings *findings)
{
    EACH (finding, findings->list)
        drop_repeated_users(finding);
    vec_sort(&findings->list, compare_findings);
}

size_t findings_count(const Findings *findings, Level level)
{
    size_t count = 0;
    EACH (finding, findings->list)
        count += finding->level == level;
    return count;
}

static const char *word_generally(Arena *arena, Repair repair)
{
    const Image *image = repair.image, *provider = repair.provider;
    switch (repair.kind) {
    case REPAIR_ADD_DEPENDENCY:
        return text_format(arena, "link %s against %s", image->name, provider->name);
    case REPAIR_PASS_ON:
        return text_format(arena, "make %s a public dependency of %s", provider->name, image->name);
    case REPAIR_ADD_DEFINITION:
        return "add the source or library that defines it";
    case REPAIR_MOVE_DEFINITION:
        return text_format(
            arena,
            "nothing can link %s: move the definition into a library, or add its source here too",
            provider->name);
    case REPAIR_KEEP:
        return text_format(arena, "name something in %s, or link it under %s", image->name,
                           image->kind == KIND_STATIC ? "--whole-archive" : "--no-as-needed");
    case REPAIR_LIST_EXPORT:
        return text_format(arena, "add it to the export list of %s", image->name);
    case REPAIR_UNLIST_EXPORT:
        return "define it, or take it out of the export list";
    case REPAIR_EXPORT_TO_MODULES:
        return text_format(arena, "link %s with -rdynamic, and leave the name visible",
                           image->name);
    case REPAIR_SUPPRESSION:
        return "delete it, or correct its symbol";
    case REPAIR_NONE:
        break;
    }
    return NULL;
}

const char *finding_help(const Findings *findings, const Finding *finding)
{
    Arena *arena = findings->arena;
    if (finding->help)
        return text_concat(arena, finding->help,
                           finding->is_fixable ? ", or run `cleave fix`" : "");
    const char *words =
        findings->word_repair ? findings->word_repair(arena, finding->repair) : NULL;
    return words ? words : word_generally(arena, finding->repair);
}
