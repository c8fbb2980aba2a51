#include "model/link_flags.h"

#include "base/glob.h"

// The command with `-Wl,a,b` opened up. A driver passes -u and -z on as they are.
static Strings linker_words(Arena *arena, Strings command)
{
    Strings words = {0};
    EACH (word, command) {
        if (text_starts(word, "-Wl,")) {
            Strings pieces = text_split(arena, word + strlen("-Wl,"), ",");
            vec_append(arena, &words, pieces);
        } else if (!text_equal(word, "-Xlinker")) {
            vec_push(arena, &words, word);
        }
    }
    return words;
}

// The value of `-name VALUE` or `-name=VALUE`, with one dash or two, or NULL for another word.
static const char *value_of(const char *word, const char *next, const char *name)
{
    const char *rest = *word == '-' ? text_after(word + 1 + (word[1] == '-'), name) : NULL;
    return !rest ? NULL : *rest == '=' ? rest + 1 : *rest ? NULL : next;
}

static void add_value(Arena *arena, Strings *list, const char *value)
{
    if (value)
        vec_push(arena, list, value);
}

// GNU's `--undefined` takes a symbol, but Mach-O's `-undefined` says how to treat missing ones.
static bool is_lenient_treatment(const char *value)
{
    return text_equal(value, "dynamic_lookup") || text_equal(value, "suppress");
}

static void set_allows_undefined(LinkFlags *flags, bool allows)
{
    flags->allows_undefined = allows;
    flags->forbids_undefined = !allows;
}

// The symbol of `-uSYMBOL`, or NULL for another word.
static const char *joined_requirement(const char *word)
{
    Strings others = STRINGS("-u", "-u=*", "-undef*", "-unique*", "-unresolved-*", "-unexported_*",
                             "-unwindlib=*", "-umbrella", "-upward*", "-use-*");
    const char *symbol = text_after(word, "-u");
    return symbol && !glob_match_any(others, word) ? symbol : NULL;
}

static void parse_names(Arena *arena, LinkFlags *flags, const char *word, const char *next)
{
    add_value(arena, &flags->required, value_of(word, next, "u"));
    add_value(arena, &flags->required, joined_requirement(word));
    add_value(arena, &flags->required, value_of(word, next, "require-defined"));
    add_value(arena, &flags->required, text_after(word, "/include:"));
    const char *undefined = value_of(word, next, "undefined");
    if (!is_lenient_treatment(undefined) && !text_equal(undefined, "error"))
        add_value(arena, &flags->required, undefined);
    add_value(arena, &flags->excused, value_of(word, next, "ignore-unresolved-symbol"));
    add_value(arena, &flags->wrapped, value_of(word, next, "wrap"));
    add_value(arena, &flags->version_scripts, value_of(word, next, "version-script"));

    const char *value = value_of(word, next, "U");
    if (value && *value == '_')
        vec_push(arena, &flags->excused, value + 1);
    value = value_of(word, next, "defsym");
    if (value)
        vec_push(arena, &flags->assigned, text_slice(arena, value, strcspn(value, " =")));
    value = value_of(word, next, "exclude-libs");
    Strings archives = text_split(arena, value ? value : "", ",:");
    vec_append(arena, &flags->excluded, archives);
}

static void parse_switches(LinkFlags *flags, const char *word, const char *next)
{
    const char *keyword = text_equal(word, "-z") ? next : text_after(word, "-z");
    const char *unresolved = value_of(word, next, "unresolved-symbols");
    if (text_equal(keyword, "defs") || value_of(word, "", "no-undefined"))
        set_allows_undefined(flags, false);
    if (text_equal(keyword, "undefs") || text_equal(unresolved, "ignore-all") ||
        text_equal(unresolved, "ignore-in-object-files") ||
        value_of(word, "", "warn-unresolved-symbols") ||
        is_lenient_treatment(value_of(word, next, "undefined")))
        set_allows_undefined(flags, true);
    if (text_equal(keyword, "muldefs") || value_of(word, "", "allow-multiple-definition"))
        flags->allows_duplicates = true;
    if (value_of(word, "", "export-all-symbols"))
        flags->exports_all = true;
    if (value_of(word, "", "exclude-all-symbols"))
        flags->excludes_all = true;
    if (value_of(word, "", "Bsymbolic"))
        flags->symbolic = true;
    const char *linker = value_of(word, "", "fuse-ld");
    if (linker)
        flags->looks_back = !text_ends(linker, "bfd") && !text_ends(linker, "gold");
}

LinkFlags link_flags_parse(Arena *arena, Strings command)
{
    LinkFlags flags = {0};
    Strings words = linker_words(arena, command);
    for (size_t i = 0; i < words.count; i++) {
        const char *next = i + 1 < words.count ? words.items[i + 1] : NULL;
        parse_names(arena, &flags, words.items[i], next);
        parse_switches(&flags, words.items[i], next);
    }
    return flags;
}

const char *link_flags_redirect(Arena *arena, const LinkFlags *flags, const char *name)
{
    if (!flags->wrapped.count)
        return name;
    const char *real = text_after(name, "__real_");
    if (real && strings_contain(flags->wrapped, real))
        return real;
    return strings_contain(flags->wrapped, name) ? text_concat(arena, "__wrap_", name) : name;
}
