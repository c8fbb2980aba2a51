// A build does not record a library's export macro, so it is guessed from the headers that the
// library includes. A candidate leads, perhaps through other macros, to dllexport or default
// visibility:
//
//     #if defined(LEVELDB_COMPILE_LIBRARY)
//     #define LEVELDB_EXPORT __attribute__((visibility("default")))
//
// The best is switched on by a define that only this target has, is named after the target, and
// is in a header that none of its dependencies includes. Among equals, the most used wins.
#include <ctype.h>

#include "base/path.h"
#include "import/build.h"
#include "source/directives.h"

typedef struct {
    const char *path; // NULL for a target's command line
    Defines defines;  // those that could stand before a declaration
} Header;

typedef VEC(Header *) Headers;

typedef struct {
    Build *build;
    Defines defines; // of all the headers
    Strings paths;   // of all the headers
    Map by_path;     // -> Header
    Map exporting;   // a set: the candidates
    Map uses;        // a candidate -> size_t
    Map definers;    // the name of a -D -> size_t: how many targets have it
} MacroScan;

typedef struct {
    const Define *definition;
    const Header *header;
    const char *guard;
    bool is_named, has_own_guard, has_own_header;
    unsigned score;
    size_t uses;
} Guess;

static void count_one(Arena *arena, Map *counts, const char *name)
{
    size_t *count = map_get(counts, name);
    if (!count)
        map_put(arena, counts, text_copy(arena, name), count = NEW(arena, size_t));
    ++*count;
}

static size_t count_of(const Map *counts, const char *name)
{
    const size_t *count = map_get(counts, name);
    return count ? *count : 0;
}

static const char *define_name(Arena *arena, const char *define)
{
    return text_until(arena, define, "=");
}

static Header *add_header(MacroScan *scan, const char *path, Lexer lexer)
{
    Arena *arena = scan->build->arena;
    Directives directives = directives_read(arena, lexer);
    Header *header = NEW(arena, Header);
    header->path = path;
    EACH (define, directives.defines)
        if (define.is_specifier)
            vec_push(arena, &header->defines, define);
    vec_append(arena, &scan->defines, header->defines);
    return header;
}

static Header *find_header(MacroScan *scan, const char *path)
{
    Header *header = map_get(&scan->by_path, path);
    if (header)
        return header;
    Arena scratch = {0};
    header = add_header(scan, path, lexer_open(&scratch, path));
    arena_free(&scratch);
    map_put(scan->build->arena, &scan->by_path, path, header);
    vec_push(scan->build->arena, &scan->paths, path);
    return header;
}

// Where the target's macro may be defined.
static Headers visible_headers(MacroScan *scan, const BuildImage *target)
{
    Arena *arena = scan->build->arena;
    Buffer command_line = {.arena = arena};
    EACH (define, target->defines)
        if (strchr(define, '='))
            buffer_printf(&command_line, "#define %s %s\n", define_name(arena, define),
                          strchr(define, '=') + 1);
    Headers headers = {0};
    Lexer lexer = {.text = buffer_text(&command_line), .size = command_line.size};
    vec_push(arena, &headers, add_header(scan, NULL, lexer));
    EACH (input, target->included)
        vec_push(arena, &headers, find_header(scan, input->path));
    // A generated export header counts even before anything includes it.
    if (target->export_header && path_below_any(target->include_dirs, target->export_header))
        vec_push(arena, &headers, find_header(scan, target->export_header));
    return headers;
}

static bool exports(const MacroScan *scan, const Define *define)
{
    EACH (word, define->words)
        if (map_get(&scan->exporting, word))
            return true;
    return define->exports;
}

static void find_candidates(MacroScan *scan)
{
    Arena *arena = scan->build->arena;
    EACH_REF (define, scan->defines)
        if (define->exports)
            map_add(arena, &scan->exporting, define->name);
    directives_add_aliases(arena, scan->defines, &scan->exporting);
    EACH (path, scan->paths) {
        Arena scratch = {0};
        Buffer word = {.arena = &scratch};
        Lexer lexer = lexer_open(&scratch, path);
        for (const char *name; (name = lexer_next_word(&lexer, &word));)
            if (map_get(&scan->exporting, name))
                count_one(arena, &scan->uses, name);
        arena_free(&scratch);
    }
}

// The rarest of the target's defines that is tested on the way to `condition`, or NULL. Of equals,
// the first to be tested.
static const char *find_guard(const MacroScan *scan, Strings defines, const Condition *condition)
{
    const char *guard = NULL;
    for (; condition; condition = condition->previous) {
        for (size_t i = condition->words.count; i--;) {
            const char *name = condition->words.items[i];
            if (strings_contain(defines, name) &&
                (!guard || count_of(&scan->definers, name) <= count_of(&scan->definers, guard)))
                guard = name;
        }
    }
    return guard;
}

// Whether the macro is the target's name and one word more: YAML_CPP_API for yaml-cpp.
static bool is_named_after(const char *macro, const char *name)
{
    for (; *name; name++, macro++)
        if (*macro != (isalnum((unsigned char)*name) ? toupper((unsigned char)*name) : '_'))
            return false;
    return *macro == '_' && strcspn(macro + 1, "_") + 2 >= strlen(macro);
}

static void rate(const MacroScan *scan, const BuildImage *target, Guess *guess)
{
    enum { GUARDED = 2, OWN_HEADER = 2, OWN_GUARD = 3, OWN_NAME = 3 };
    const char *name = guess->definition->name, *path = guess->header->path;
    guess->is_named = is_named_after(name, target->image->name);
    guess->has_own_guard = guess->guard && count_of(&scan->definers, guess->guard) == 1;
    guess->has_own_header = !path || !build_inherits(scan->build, target, path);
    guess->uses = count_of(&scan->uses, name);
    if (strstr(name, "DEPRECATED") || strstr(name, "_IMPORT"))
        return;
    // A library that is on its way to hidden visibility has a macro that nothing uses yet.
    if (!(guess->uses || guess->is_named || guess->has_own_guard)) {
        guess->score = path && guess->has_own_header && !guess->definition->has_parameters;
        return;
    }
    guess->score = 2U + (guess->guard ? GUARDED : 0U) + (guess->has_own_guard ? OWN_GUARD : 0U) +
                   (guess->is_named ? OWN_NAME : 0U) + (guess->has_own_header ? OWN_HEADER : 0U);
}

// With `wanted`, finds only where that macro is defined and what switches it.
static Guess guess_macro(const MacroScan *scan, const BuildImage *target, Headers headers,
                         const char *wanted)
{
    Arena *arena = scan->build->arena;
    Strings defines = {0};
    EACH (define, target->defines)
        vec_push(arena, &defines, define_name(arena, define));

    Guess best = {0};
    EACH (header, headers) {
        EACH_REF (definition, header->defines) {
            if (wanted ? !text_equal(definition->name, wanted) : !exports(scan, definition))
                continue;
            Guess guess = {.definition = definition, .header = header};
            guess.guard = find_guard(scan, defines, definition->condition);
            rate(scan, target, &guess);
            guess.score += wanted != NULL;
            if (guess.score > best.score ||
                (guess.score && guess.score == best.score && guess.uses > best.uses))
                best = guess;
        }
    }
    return best;
}

static Strings describe_guess(const Build *build, Guess guess)
{
    Arena *arena = build->arena;
    Strings reasons = {0};
    if (!guess.definition) {
        vec_push(arena, &reasons,
                 "its headers use no macro that leads to dllexport or default visibility");
        return reasons;
    }
    const char *path = guess.header->path;
    vec_push(arena, &reasons,
             text_format(arena, "%s defines it to export%s",
                         path ? build_source_path(build, path) : "the command line",
                         guess.has_own_header ? "" : ", although a dependency includes that too"));
    if (guess.guard)
        vec_push(arena, &reasons,
                 text_format(arena, "it is switched by -D%s%s", guess.guard,
                             guess.has_own_guard ? ", which only this target has" : ""));
    if (guess.is_named)
        vec_push(arena, &reasons, "it is named after the target");
    vec_push(arena, &reasons,
             text_format(arena, "it is used %zu time%s", guess.uses, text_plural(guess.uses)));
    return reasons;
}

static void set_api(const MacroScan *scan, BuildImage *library, Headers headers)
{
    Target *target = library->image->target;
    Guess guess = guess_macro(scan, library, headers, target->api.macro);
    if (!target->api.macro)
        target->api_reasons = describe_guess(scan->build, guess);
    EACH (override, library->overrides) {
        if (override->api) {
            target->api_reasons.count = 0;
            vec_push(scan->build->arena, &target->api_reasons,
                     build_cite(scan->build, "it is set", override));
        }
    }
    if (guess.definition) {
        target->api = (Api){.macro = guess.definition->name, .define = guess.guard};
        library->macro_header = guess.header->path;
    }
    target->parts.items[0]->api = target->api;
}

static bool wants_macro(const BuildImage *target)
{
    const Image *image = target->image;
    return image->kind == KIND_SHARED || image->kind == KIND_MODULE || image->target->api.macro;
}

void build_guess_macros(Build *build)
{
    MacroScan scan = {.build = build};
    Arena *arena = build->arena;
    Headers *visible = NEW_ARRAY(arena, Headers, build->images.count);
    EACH (target, build->images) {
        EACH (define, target->defines)
            count_one(arena, &scan.definers, define_name(arena, define));
        if (wants_macro(target))
            visible[target->image->index] = visible_headers(&scan, target);
    }
    find_candidates(&scan);
    EACH (target, build->images)
        if (wants_macro(target))
            set_api(&scan, target, visible[target->image->index]);
}
