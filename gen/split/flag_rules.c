#include "split/flag_rules.h"

#include <ctype.h>

#include "base/glob.h"

// A driver rejects flags that it does not know, and only these few of its own break a split.
#define REFUSED_OF_DRIVER "r relocatable static-pie pie no-pie x x?* T* c S E ###"

static bool is_for_linker(const MergedLink *link, const LinkArgument *argument)
{
    const char *word = argument->words.items[0];
    return link->is_microsoft || text_starts(word, "-Wl,") || text_equal(word, "-Xlinker");
}

static const char *first_word(const LinkArgument *argument)
{
    const char *word =
        argument->words
            .items[text_equal(argument->words.items[0], "-Xlinker") && argument->words.count > 1];
    return text_starts(word, "-Wl,") ? word + strlen("-Wl,") : word;
}

static bool is_flag(const MergedLink *link, const LinkArgument *argument)
{
    const char *word = first_word(argument);
    return *word == '-' || (link->is_microsoft && *word == '/' && word != argument->value);
}

// `/OPT:REF` is opt=REF.
static const char *microsoft_spelling(Arena *arena, const char *word)
{
    char *spelling = text_copy(arena, word + 1 + (word[1] == '-')), *at = spelling;
    for (; *at && *at != ':' && *at != '='; at++)
        *at = (char)tolower((unsigned char)*at);
    *at = *at ? '=' : '\0';
    return spelling;
}

// `-z defs` and `-zdefs` are both z=defs.
static const char *spelling_of(Arena *arena, const MergedLink *link, const LinkArgument *argument)
{
    const char *word = first_word(argument), *value = argument->value;
    if (link->is_microsoft)
        return microsoft_spelling(arena, word);
    word += strspn(word, "-");
    if (!value || !*value)
        return word;
    size_t length = strcspn(word, "=");
    if (argument->words.count == 1u + text_equal(argument->words.items[0], "-Xlinker"))
        length = strlen(word) - strlen(value);
    return text_format(arena, "%.*s=%s", (int)(length - (length && word[length - 1] == '=')), word,
                       value);
}

static bool fits(Arena *arena, const char *patterns, const char *spelling)
{
    Strings each = text_split(arena, patterns, " ");
    return vec_any(each, pattern, glob_match_name(pattern, spelling));
}

static unsigned purposes_of_flag(FlagRules rules, const MergedLink *link, const LinkArgument *flag)
{
    Arena scratch = {0};
    const char *spelling = spelling_of(&scratch, link, flag);
    bool is_direct = is_for_linker(link, flag);
    unsigned purposes =
        is_direct || fits(&scratch, REFUSED_OF_DRIVER, spelling) ? REFUSED : FOR_ALL;
    // A driver's flag with no value may only look like a linker's: -threads, or -print-search-dirs.
    for (const FlagRule *rule = rules; rule->patterns; rule++) {
        if ((is_direct || flag->value || rule->purposes & (REFUSED | OF_DRIVER)) &&
            fits(&scratch, rule->patterns, spelling)) {
            purposes = rule->purposes;
            break;
        }
    }
    arena_free(&scratch);
    return purposes;
}

unsigned flag_rules_purposes(FlagRules rules, const MergedLink *link, const LinkArgument *argument)
{
    // -T and -R name files that are no plain inputs.
    if (argument->kind == ARGUMENT_FILE && is_flag(link, argument) &&
        link->model->platform.format == FORMAT_ELF)
        return REFUSED;
    if (argument->kind == ARGUMENT_DEF_FILE)
        return FOR_NONE;
    if (argument->kind == ARGUMENT_FILE && text_ends(argument->value, ".res"))
        return FOR_UMBRELLA;
    if (merged_link_carries(link, argument))
        return FOR_NONE;
    if (link_argument_is_input(argument) && map_get(&link->versioning, argument->value))
        return FOR_PROBE | SHAPES_EXPORTS;
    if (argument->kind == ARGUMENT_LIBRARY ||
        (argument->kind == ARGUMENT_FILE && !is_flag(link, argument)))
        return FOR_LOADED;
    if (is_flag(link, argument))
        return purposes_of_flag(rules, link, argument);
    if (!is_for_linker(link, argument))
        return FOR_ALL;
    // A value goes where its flag goes: `-platform_version macos 11 11`.
    while (argument > link->line.arguments.items && !argument[-1].value &&
           is_for_linker(link, argument - 1) && !link->is_microsoft)
        if (is_flag(link, --argument))
            return purposes_of_flag(rules, link, argument);
    return REFUSED;
}

bool flag_rules_check(FlagRules rules, const MergedLink *link, Diags *diags)
{
    size_t errors = diags->errors;
    EACH_REF (argument, link->line.arguments) {
        if (!(flag_rules_purposes(rules, link, argument) & REFUSED))
            continue;
        diag_error(diags, NOWHERE, "a split cannot honour %s",
                   strings_join(diags->arena, argument->words, " "));
        diag_help(diags, "what it would mean for a library of several files is not known; link "
                         "without it, or do not split");
    }
    EACH (name, link->inputs.assigned)
        diag_error(diags, NOWHERE, "a split cannot honour the linker script that defines %s", name);
    EACH (script, link->mixed_scripts) {
        diag_error(diags, IN_FILE(script), "a split cannot take this linker script apart");
        diag_help(diags, "give its objects, or its VERSION, a script of their own");
    }
    return diags->errors == errors;
}

Strings flag_rules_command(Arena *arena, FlagRules rules, const MergedLink *link,
                           LinkPurpose purpose, Strings first, Strings objects)
{
    Strings words = {0};
    vec_push(arena, &words, link->line.program);
    EACH_REF (argument, link->line.arguments) {
        if (argument->kind != ARGUMENT_OTHER || *argument->words.items[0] == '-') {
            vec_append(arena, &words, first);
            first.count = 0;
        }
        if (merged_link_carries(link, argument)) {
            vec_append(arena, &words, objects);
            objects.count = 0;
        } else if (flag_rules_purposes(rules, link, argument) & purpose) {
            vec_append(arena, &words, argument->words);
        }
    }
    vec_append(arena, &words, objects);
    // Clang would remark on the flags that only choose libraries.
    Strings bare = STRINGS("-nostdlib", "-Wno-unused-command-line-argument");
    if (!(purpose & FOR_LOADED) && !link->is_microsoft)
        vec_append(arena, &words, bare);
    return words;
}

Strings flag_rules_values(Arena *arena, const MergedLink *link, const char *name)
{
    Strings values = {0};
    EACH_REF (argument, link->line.arguments) {
        const char *rest =
            is_flag(link, argument) ? text_after(spelling_of(arena, link, argument), name) : NULL;
        if (rest && (!*rest || *rest == '='))
            vec_push(arena, &values, argument->value ? argument->value : rest + (*rest == '='));
    }
    return values;
}

const char *flag_rules_value(Arena *arena, const MergedLink *link, const char *name)
{
    Strings values = flag_rules_values(arena, link, name);
    return values.count ? vec_last(values) : NULL;
}
