#include "split/elf/flags.h"

#include "base/glob.h"

enum {
    FOR_NONE = 0, // the splitter does what it asks
    FOR_LOADED = FOR_UMBRELLA | FOR_PART,
    FOR_ALL = FOR_STUB | FOR_PROBE | FOR_LOADED,
    SHAPES_EXPORTS = FOR_PART << 1,
    REFUSED = FOR_PART << 2,
};

typedef struct {
    unsigned purposes;
    const char *patterns; // separated by spaces; a flag is spelt `name` or `name=value`
} Rule;

// The first that fits is taken. A linker's flag that none fits is refused. To allow one, be sure
// that to give it to each file is to give it to the whole library.
static const Rule rules[] = {
    {REFUSED, "z=initfirst z=interpose z=loadfltr z=global z=globalaudit z=unique"},
    {FOR_NONE, "o=* output=* soname=* h=* Map=* dependency-file=* exclude-libs=* whole-archive "
               "no-whole-archive u=* undefined=* require-defined=* no-undefined-version"},
    {FOR_PROBE | SHAPES_EXPORTS, "version-script=*"},
    {FOR_PROBE | FOR_PART | SHAPES_EXPORTS,
     "Bsymbolic* Bno-symbolic dynamic-list* export-dynamic-symbol*"},
    {FOR_PROBE, "undefined-version"},
    {FOR_PART, "wrap=* z=defs z=undefs no-undefined unresolved-symbols=* *-unresolved-symbol* "
               "*allow-shlib-undefined *gc-sections gc-keep-exported icf=* print-* stats verbose t "
               "trace trace-symbol=* cref M *-ordering-file=* sort-section=* sort-common* "
               "*call-graph-profile-sort gdb-index emit-relocs warn-* no-warn-* *fatal-warnings "
               "hash-style=* z=execstack"},
    {FOR_LOADED, "z=* rpath=* rpath-link=* *able-new-dtags *as-needed Bstatic Bdynamic dn dy "
                 "call_shared push-state pop-state start-group end-group ( ) build-id* s S x X "
                 "strip-all strip-debug discard-* *copy-dt-needed-entries pack-dyn-relocs=* "
                 "*eh-frame-hdr compress-debug-sections=* package-metadata=* E *export-dynamic "
                 "allow-multiple-definition *relax *rosegment *fix-cortex-* *apply-dynamic-relocs "
                 "*gnu-unique"},
    {FOR_ALL, "shared Bshareable O* m=* L=* library-path=* sysroot=* *threads* thread-count* "
              "*color-diagnostics* *demangle* error-limit=* no-keep-memory no-keep-files-mapped "
              "reduce-memory-overheads hash-size=* no-fork *mmap-output-file "
              "plugin-opt=* thinlto-* lto-*"},
};

// The driver passes on only what it knows, so its other flags are harmless.
static const Rule refused_of_driver = {
    REFUSED, "r relocatable static static-pie pie no-pie x x?* e=* entry=* T* c S E ###"};

static bool is_for_linker(const LinkArgument *argument)
{
    const char *word = argument->words.items[0];
    return text_starts(word, "-Wl,") || text_equal(word, "-Xlinker");
}

static const char *first_word(const LinkArgument *argument)
{
    const char *word =
        argument->words
            .items[text_equal(argument->words.items[0], "-Xlinker") && argument->words.count > 1];
    return text_starts(word, "-Wl,") ? word + strlen("-Wl,") : word;
}

// `-z defs` and `-zdefs` are both z=defs.
static const char *spelling_of(Arena *arena, const LinkArgument *argument)
{
    const char *word = first_word(argument), *value = argument->value;
    word += strspn(word, "-");
    if (!value || !*value)
        return word;
    size_t length = strcspn(word, "=");
    if (argument->words.count == 1u + text_equal(argument->words.items[0], "-Xlinker"))
        length = strlen(word) - strlen(value);
    return text_format(arena, "%.*s=%s", (int)(length - (length && word[length - 1] == '=')), word,
                       value);
}

static bool fits(Arena *arena, const Rule *rule, const char *spelling)
{
    Strings patterns = text_split(arena, rule->patterns, " ");
    return vec_any(patterns, pattern, glob_match_name(pattern, spelling));
}

static unsigned purposes_of(const MergedLink *link, const LinkArgument *argument)
{
    bool is_flag = *first_word(argument) == '-';
    if (argument->kind == ARGUMENT_LIBRARY || (argument->kind == ARGUMENT_FILE && !is_flag))
        return map_get(&link->carried, argument->value) ? FOR_NONE : FOR_LOADED;
    if (!is_flag)
        return is_for_linker(argument) ? REFUSED : FOR_ALL;
    Arena scratch = {0};
    const char *spelling = spelling_of(&scratch, argument);
    unsigned purposes = is_for_linker(argument) ? REFUSED : FOR_ALL;
    if (!is_for_linker(argument) && fits(&scratch, &refused_of_driver, spelling))
        purposes = REFUSED;
    // A driver's flag with no value may only look like a linker's: -threads, or -print-search-dirs.
    for (size_t i = COUNT_OF(rules); i-- && (is_for_linker(argument) || argument->value);)
        if (fits(&scratch, &rules[i], spelling))
            purposes = rules[i].purposes;
    arena_free(&scratch);
    return purposes;
}

bool flags_check(const MergedLink *link, Diags *diags)
{
    size_t errors = diags->errors;
    EACH_REF (argument, link->line.arguments) {
        if (!(purposes_of(link, argument) & REFUSED))
            continue;
        diag_error(diags, NOWHERE, "a split cannot honour %s",
                   strings_join(diags->arena, argument->words, " "));
        diag_help(diags, "what it would mean for a library of several files is not known; link "
                         "without it, or do not split");
    }
    EACH (name, link->inputs.assigned)
        diag_error(diags, NOWHERE, "a split cannot honour the linker script that defines %s", name);
    return diags->errors == errors;
}

Strings flags_command(Arena *arena, const MergedLink *link, LinkPurpose purpose, Strings first,
                      Strings objects)
{
    Strings words = {0};
    vec_push(arena, &words, link->line.program);
    EACH_REF (argument, link->line.arguments) {
        if (argument->kind != ARGUMENT_OTHER || *argument->words.items[0] == '-') {
            vec_append(arena, &words, first);
            first.count = 0;
        }
        if (link_argument_is_input(argument) && map_get(&link->carried, argument->value)) {
            vec_append(arena, &words, objects);
            objects.count = 0;
        } else if (purposes_of(link, argument) & purpose) {
            vec_append(arena, &words, argument->words);
        }
    }
    vec_append(arena, &words, objects);
    // Clang would remark on the flags that only choose libraries.
    Strings bare = STRINGS("-nostdlib", "-s", "-Wno-unused-command-line-argument");
    if (!(purpose & FOR_LOADED))
        vec_append(arena, &words, bare);
    return words;
}

bool flags_shape_exports(const MergedLink *link)
{
    EACH_REF (argument, link->line.arguments)
        if (purposes_of(link, argument) & SHAPES_EXPORTS)
            return true;
    return false;
}

const char *flags_map_file(Arena *arena, const MergedLink *link)
{
    const char *file = NULL;
    EACH_REF (argument, link->line.arguments)
        if (is_for_linker(argument) && text_starts(spelling_of(arena, argument), "Map="))
            file = argument->value;
    return file;
}
