#include "split/coff/library.h"

#include <strings.h>

static void add_alternate(CoffLibrary *library, const char *assignment)
{
    const char *equals = strchr(assignment, '=');
    if (equals)
        map_put(library->arena, &library->alternates,
                text_slice(library->arena, assignment, (size_t)(equals - assignment)),
                (void *)(equals + 1));
}

// A symbol in a file's glue table is referenced, so the linker cannot drop it.
static void require(CoffLibrary *library, const char *name)
{
    CoffEntity *entity = coff_find(library, name);
    if (entity)
        coff_offer(library, entity);
    else
        strings_add(library->arena, &library->required, name);
}

static void align_common(CoffLibrary *library, const CoffDirective *directive)
{
    const char *name = text_until(library->arena, directive->value, ",");
    const CoffEntity *entity = coff_find(library, name);
    if (entity && entity->rank == RANK_COMMON)
        vec_push(library->arena, &library->files[entity->file].glue.directives, directive->text);
}

static bool is_same_library(const char *a, const char *b)
{
    size_t length = strcspn(a, ".");
    return length == strcspn(b, ".") && strncasecmp(a, b, length) == 0;
}

// Each part takes its own startup code from these.
static bool is_shared_runtime(const char *name)
{
    Strings shared = STRINGS("msvcrt", "msvcrtd", "msvcprt", "msvcprtd", "ucrt", "ucrtd",
                             "vcruntime", "vcruntimed", "oldnames", "uuid", "kernel32");
    return vec_any(shared, known, is_same_library(known, name));
}

// lld-link does not look for a default library that the command names. The parts' commands name no
// archive that the split takes apart, so their objects must not ask for one.
static bool is_named_in_command(const CoffLibrary *library, const char *name)
{
    const char *file = strchr(name, '.') ? name : text_concat(library->arena, name, ".lib");
    return !is_shared_runtime(name) &&
           vec_any(library->job->link->inputs.files, input, strcasecmp(input.found_as, file) == 0);
}

// The split does not read default libraries. From an archive, each part would take its own state.
static bool accepts_default_library(const CoffLibrary *library, const char *name, const char *asker)
{
    const MergedLink *link = library->job->link;
    Strings fixed = STRINGS("libcmt", "libcmtd", "libcpmt", "libcpmtd");
    Diags *diags = library->job->diags;
    if (!link->is_microsoft || link->line.policy.no_default_libraries || is_shared_runtime(name))
        return true;
    if (vec_any(fixed, known, is_same_library(known, name))) {
        diag_error(diags, IN_FILE(asker), "a split cannot share the static C runtime, %s", name);
        diag_help(diags, "compile with /MD");
        return false;
    }
    if (vec_any(link->inputs.files, input, is_same_library(input.found_as, name)))
        return true;
    diag_error(diags, IN_FILE(asker), "a split cannot see into the default library %s", name);
    diag_help(diags, "name it in the link command");
    return false;
}

static bool take_flags(CoffLibrary *library, Strings *shared)
{
    Arena *arena = library->arena;
    const MergedLink *link = library->job->link;
    CoffDirectives flags = {0};
    EACH_REF (argument, link->line.arguments) {
        const char *word = text_format(arena, "\"%s\"", argument->words.items[0]);
        if (link->is_microsoft)
            coff_read_directives(
                arena, view_of((Bytes){(const uint8_t *)word, strlen(word)}, &(bool){0}), &flags);
    }
    EACH (flag, flags) {
        if (text_equal(flag.name, "defaultlib") &&
            !accepts_default_library(library, flag.value, NULL))
            return false;
        if (text_equal(flag.name, "alternatename")) {
            add_alternate(library, flag.value);
            vec_push(arena, shared, flag.text);
        }
    }
    return true;
}

bool coff_take_directives(CoffLibrary *library)
{
    Arena *arena = library->arena;
    Strings shared = {0}, required = {0};
    Map seen = {0};
    vec_append(arena, &required, library->job->link->line.policy.required);
    if (!take_flags(library, &shared))
        return false;
    EACH_REF (member, library->members) {
        EACH (directive, member->module.directives) {
            const char *name = directive.name;
            if (text_equal(name, "export") || text_equal(name, "exclude-symbols") ||
                !map_add(arena, &seen, directive.text))
                continue;
            if (text_equal(name, "defaultlib") &&
                !accepts_default_library(library, directive.value, member->unit->label))
                return false;
            if (text_equal(name, "alternatename"))
                add_alternate(library, directive.value);
            if (text_equal(name, "include"))
                vec_push(arena, &required, directive.value);
            else if (text_equal(name, "aligncomm"))
                align_common(library, &directive);
            else if (!text_equal(name, "defaultlib") ||
                     !is_named_in_command(library, directive.value))
                vec_push(arena, &shared, directive.text);
        }
    }
    EACH (name, required)
        require(library, name);
    for (uint32_t file = 0; file <= library->umbrella; file++)
        vec_append(arena, &library->files[file].glue.directives, shared);
    return true;
}
