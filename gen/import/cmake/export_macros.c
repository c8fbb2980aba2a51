// CMake does not know a library's export macro, so it is guessed from the headers that the library
// includes. A candidate leads, perhaps through other macros, to dllexport or default visibility:
//
//     #if defined(LEVELDB_COMPILE_LIBRARY)
//     #define LEVELDB_EXPORT __attribute__((visibility("default")))
//
// The best is switched on by a define that only this target has, is named after the target, and
// is in a header that none of its dependencies includes. Among equals, the most used wins.
#include <ctype.h>

#include "base/file.h"
#include "base/path.h"
#include "import/cmake/import.h"
#include "import/cmake/macro_scan.h"

typedef struct {
    const char *path; // NULL for a target's command line
    Definitions definitions;
} Header;

typedef VEC(Header *) Headers;

typedef struct {
    Import *import;
    Headers headers;
    Map by_path;   // -> Header
    Map spellings; // a set: how the project's #include lines name files
    Map uses;      // candidate -> size_t
    Map definers;  // the name of a -D -> size_t: how many targets have it
} Survey;

typedef struct {
    const Definition *definition;
    const Header *header;
    const char *guard;
    unsigned score;
    size_t uses;
} Guess;

static const char *define_name(Arena *arena, const char *define)
{
    return text_slice(arena, define, strcspn(define, "="));
}

// What follows each -D among the target's flags.
static Strings target_defines(Arena *arena, const Imported *target)
{
    Strings defines = {0};
    const Compile *previous = NULL;
    EACH (unit, target->units) {
        if (!unit->compile || unit->compile == previous)
            continue;
        previous = unit->compile;
        EACH (flag, unit->compile->flags)
            if (text_starts(flag, "-D") && flag[2])
                vec_push(arena, &defines, flag + 2);
    }
    strings_sort_unique(&defines);
    return defines;
}

static Header *add_header(Survey *survey, const char *path, const char *text)
{
    Arena *arena = survey->import->arena;
    Directives directives = macro_scan_directives(arena, text);
    EACH (spelling, directives.includes)
        map_add(arena, &survey->spellings, spelling);
    Header *header = NEW(arena, Header);
    *header = (Header){path, directives.definitions};
    vec_push(arena, &survey->headers, header);
    return header;
}

// NULL if there is no such file.
static Header *find_header(Survey *survey, const char *path)
{
    Header *header = map_get(&survey->by_path, path);
    Arena scratch = {0};
    const char *text = header ? NULL : file_read(&scratch, path, NULL, NULL);
    if (text)
        map_put(survey->import->arena, &survey->by_path, path,
                header = add_header(survey, path, text));
    arena_free(&scratch);
    return header;
}

// The way that an #include would name the header, or NULL: one that the project uses, if any.
static const char *spell(const Survey *survey, const Imported *target, const char *path)
{
    const char *best = NULL;
    EACH (folder, target->include_dirs) {
        const char *spelling = path_below(folder, path);
        if (spelling && map_get(&survey->spellings, spelling))
            return spelling;
        if (spelling && (!best || strlen(spelling) < strlen(best)))
            best = spelling;
    }
    return best;
}

// Where the target's macro may be defined.
static Headers visible_headers(Survey *survey, const Imported *target)
{
    Arena *arena = survey->import->arena;
    Buffer command_line = {.arena = arena};
    Strings defines = target_defines(arena, target), paths = {0};
    EACH (define, defines)
        if (strchr(define, '='))
            buffer_printf(&command_line, "#define %s %s\n", define_name(arena, define),
                          strchr(define, '=') + 1);
    Headers headers = {0};
    vec_push(arena, &headers, add_header(survey, NULL, buffer_text(&command_line)));

    EACH (input, target->included)
        vec_push(arena, &paths, input->path);
    // What generate_export_header writes counts even before anything includes it.
    char *generated = text_concat(arena, target->declared->name, "_export.h");
    for (char *c = generated; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    const char *path = path_join(arena, target->declared->build_dir, generated);
    if (spell(survey, target, path))
        vec_push(arena, &paths, path);

    EACH (candidate, paths) {
        Header *header = find_header(survey, candidate);
        if (header)
            vec_push(arena, &headers, header);
    }
    return headers;
}

static bool exports(const Survey *survey, const Definition *definition)
{
    EACH (name, definition->body)
        if (map_get(&survey->uses, name))
            return true;
    return definition->exports;
}

static void find_candidates(Survey *survey)
{
    Arena *arena = survey->import->arena;
    for (size_t known = SIZE_MAX; known != survey->uses.count;) {
        known = survey->uses.count;
        EACH (header, survey->headers)
            EACH_REF (definition, header->definitions)
                if (exports(survey, definition) && !map_get(&survey->uses, definition->name))
                    map_put(arena, &survey->uses, definition->name, NEW(arena, size_t));
    }
    EACH (header, survey->headers) {
        Arena scratch = {0};
        const char *text = header->path ? file_read(&scratch, header->path, NULL, NULL) : NULL;
        if (text)
            macro_scan_uses(text, &survey->uses);
        arena_free(&scratch);
    }
}

static void count_definers(Survey *survey, const Imported *target)
{
    Arena *arena = survey->import->arena;
    Strings defines = target_defines(arena, target);
    EACH (define, defines) {
        size_t **count = (size_t **)map_slot(arena, &survey->definers, define_name(arena, define));
        if (!*count)
            *count = NEW(arena, size_t);
        ++**count;
    }
}

static size_t definers(const Survey *survey, const char *define)
{
    return *(size_t *)map_get(&survey->definers, define);
}

// The rarest of the target's defines that the definition depends on, or NULL.
static const char *find_guard(const Survey *survey, Strings defines, const Definition *definition)
{
    const char *guard = NULL;
    EACH (name, definition->conditions)
        if (strings_contain(defines, name) &&
            (!guard || definers(survey, name) < definers(survey, guard)))
            guard = name;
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

static void rate(const Survey *survey, const Imported *target, Guess *guess)
{
    enum { GUARDED = 2, OWN_HEADER = 2, OWN_GUARD = 3, OWN_NAME = 3 };
    const char *name = guess->definition->name, *path = guess->header->path;
    bool named = is_named_after(name, target->declared->name);
    bool own_guard = guess->guard && definers(survey, guess->guard) == 1;
    const size_t *uses = map_get(&survey->uses, name);
    guess->uses = uses ? *uses : 0;
    guess->score = 0;
    if (strstr(name, "DEPRECATED") || strstr(name, "_IMPORT") ||
        !(guess->uses || named || own_guard))
        return;
    guess->score = 1U + (guess->guard ? GUARDED : 0U) + (own_guard ? OWN_GUARD : 0U) +
                   (named ? OWN_NAME : 0U) +
                   (path && import_inherits(survey->import, target, path) ? 0U : OWN_HEADER);
}

// With `wanted`, finds only where that macro is defined and what switches it.
static Guess guess_macro(const Survey *survey, const Imported *target, Headers headers,
                         const char *wanted)
{
    Arena *arena = survey->import->arena;
    Strings defines = target_defines(arena, target);
    EACH_REF (define, defines)
        *define = define_name(arena, *define);

    Guess best = {0};
    EACH (header, headers) {
        EACH_REF (definition, header->definitions) {
            if (wanted ? !text_equal(definition->name, wanted) : !exports(survey, definition))
                continue;
            Guess guess = {.definition = definition, .header = header};
            guess.guard = find_guard(survey, defines, definition);
            rate(survey, target, &guess);
            guess.score += wanted != NULL;
            if (guess.score > best.score ||
                (guess.score && guess.score == best.score && guess.uses > best.uses))
                best = guess;
        }
    }
    return best;
}

static void set_api(const Survey *survey, const Imported *imported, Headers headers)
{
    Target *target = imported->image->target;
    Guess guess = guess_macro(survey, imported, headers, target->api.macro);
    if (guess.definition) {
        const char *path = guess.header->path;
        target->api = (Api){.macro = guess.definition->name,
                            .define = guess.guard,
                            .header = path ? spell(survey, imported, path) : NULL};
    }
    target->parts.items[0]->api = target->api;
}

static bool apply_chosen(Import *import, Strings chosen)
{
    static const char name_characters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    EACH (text, chosen) {
        const char *macro;
        Target *target = import_override(import, "--api", text, &macro);
        if (!target)
            return false;
        if (!*macro || isdigit((unsigned char)*macro) || macro[strspn(macro, name_characters)])
            return diag_error(import->diags, NOWHERE, "--api %s: `%s` is not a macro's name", text,
                              macro);
        target->api.macro = macro;
    }
    return true;
}

static bool wants_macro(const Imported *target)
{
    const Image *image = target->image;
    return image &&
           (image->kind == KIND_SHARED || image->kind == KIND_MODULE || image->target->api.macro);
}

bool import_export_macros(Import *import, Strings chosen)
{
    if (!apply_chosen(import, chosen))
        return false;
    Survey survey = {.import = import};
    size_t count = import->codemodel.targets.count;
    Headers *visible = NEW_ARRAY(import->arena, Headers, count);
    for (size_t i = 0; i < count; i++) {
        if (import->targets[i].image)
            count_definers(&survey, &import->targets[i]);
        if (wants_macro(&import->targets[i]))
            visible[i] = visible_headers(&survey, &import->targets[i]);
    }
    find_candidates(&survey);
    for (size_t i = 0; i < count; i++)
        if (wants_macro(&import->targets[i]))
            set_api(&survey, &import->targets[i], visible[i]);
    return true;
}
