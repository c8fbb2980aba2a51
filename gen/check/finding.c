#include "check/finding.h"

#include "obj/demangle.h"

static const char *key_of(Arena *arena, Code code, const char *symbol, const char *image)
{
    return text_format(arena, "%d\n%s\n%s", (int)code, image, demangle_fold_variant(arena, symbol));
}

// A wrong macro accounts for a missing export, and either of them for a leak.
static bool has_deeper_cause(const Findings *findings, Code code, const char *symbol,
                             const char *image)
{
    if (code == CODE_INLINE_LEAK && findings_find(findings, CODE_MISSING_EXPORT, symbol, image))
        return true;
    return (code == CODE_INLINE_LEAK || code == CODE_MISSING_EXPORT) &&
           findings_find(findings, CODE_WRONG_API_MACRO, symbol, image);
}

Finding *findings_add(Findings *findings, Code code, const char *symbol, const char *image)
{
    Arena *arena = findings->arena;
    void **slot = map_slot(arena, &findings->known, key_of(arena, code, symbol, image));
    if (!*slot) {
        const char *name = demangle(arena, symbol);
        Finding *finding = *slot = NEW(arena, Finding);
        *finding = (Finding){.code = code, .symbol = symbol, .name = name, .image = image};
        if (!has_deeper_cause(findings, code, symbol, image))
            vec_push(arena, &findings->list, finding);
    }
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
    if (!strings_contain(finding->notes, note))
        vec_push(findings->arena, &finding->notes, note);
}

void findings_skip(Findings *findings, const char *check, const char *format, ...)
{
    Arena *arena = findings->arena;
    va_list arguments;
    va_start(arguments, format);
    const char *reason = text_vformat(arena, format, arguments);
    va_end(arguments);
    if (map_add(arena, &findings->known, key_of(arena, CODE_COUNT, reason, check)))
        vec_push(arena, &findings->skipped, (Skip){check, reason});
}

// The order stays, since the message names the first.
static void drop_repeated_users(Finding *finding)
{
    if (finding->used_by.count < 2)
        return;
    Arena scratch = {0};
    Map seen = {0};
    size_t kept = 0;
    EACH (user, finding->used_by)
        if (map_add(&scratch, &seen, text_format(&scratch, "%s\n%s", user.image, user.source)))
            finding->used_by.items[kept++] = user;
    finding->used_by.count = kept;
    arena_free(&scratch);
}

static int compare_findings(const void *left, const void *right)
{
    const Finding *a = *(Finding *const *)left, *b = *(Finding *const *)right;
    int order = (int)a->code - (int)b->code;
    order = order ? order : strcmp(a->image, b->image);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : strcmp(a->message, b->message);
}

// MSVC's names take a process to demangle, so they wait in the text and go through it together.
static void demangle_msvc_names(Findings *findings)
{
    Arena *arena = findings->arena;
    VEC(const char **) texts = {0}, holders = {0};
    EACH (finding, findings->list) {
        vec_push(arena, &texts, &finding->name);
        vec_push(arena, &texts, &finding->message);
        vec_push(arena, &texts, &finding->help);
        EACH_REF (note, finding->notes)
            vec_push(arena, &texts, note);
    }
    Strings names = {0};
    EACH (text, texts) {
        Strings words =
            *text && strchr(*text, '?') ? text_split(arena, *text, " ,:;`") : (Strings){0};
        EACH (word, words) {
            if (word[0] == '?' && strchr(word, '@')) {
                vec_push(arena, &names, word);
                vec_push(arena, &holders, text);
            }
        }
    }
    Strings readable = demangle_all(arena, names);
    for (size_t i = 0; i < holders.count; i++)
        *holders.items[i] =
            text_replace(arena, *holders.items[i], names.items[i], readable.items[i]);
}

void findings_settle(Findings *findings)
{
    demangle_msvc_names(findings);
    EACH (finding, findings->list)
        drop_repeated_users(finding);
    vec_sort(&findings->list, compare_findings);
}

size_t findings_count(const Findings *findings, Level level)
{
    size_t count = 0;
    EACH (finding, findings->list)
        count += code_table[finding->code].level == level;
    return count;
}
