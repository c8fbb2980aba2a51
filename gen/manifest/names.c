#include "manifest/names.h"

#include <ctype.h>

#include "manifest/declaration.h"
#include "manifest/layout.h"

// Searching every name for each of very many mistakes would be quadratic.
enum { MOST_SUGGESTIONS = 200 };

typedef struct {
    Arena *arena;
    Spec *spec;
    Diags *diags;
    Map stems, macros, headers; // each to the Declaration that has it
} Resolver;

const char *names_macro_stem(Arena *arena, const char *name)
{
    char *stem = text_restrict(arena, name, "");
    for (char *c = stem; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return isdigit((unsigned char)*stem) ? text_concat(arena, "_", stem) : stem;
}

const char *names_anchor(Arena *arena, const Part *part)
{
    return text_concat(arena, ANCHOR_PREFIX, text_restrict(arena, part->name, ""));
}

static bool claim(Resolver *resolver, Map *claims, const char *what, const char *key,
                  Declaration owner)
{
    Declaration **first = (Declaration **)map_slot(resolver->arena, claims, key);
    if (!*first) {
        *first = NEW(resolver->arena, Declaration);
        **first = owner;
        return true;
    }
    declaration_error(resolver->diags, owner, key, "'%s' and '%s' collide: both have the %s %s",
                      (*first)->name, owner.name, what, key);
    diag_note(resolver->diags, "'%s' is declared at %s:%u", (*first)->name, (*first)->place.file,
              (*first)->place.line);
    return false;
}

// Libraries that bring their own header may well share its macro.
static void claim_api(Resolver *resolver, Declaration owner, Api api)
{
    if (api.macro &&
        claim(resolver, &resolver->stems, "macro prefix",
              names_macro_stem(resolver->arena, owner.name), owner) &&
        api.header && claim(resolver, &resolver->macros, "export macro", api.macro, owner))
        claim(resolver, &resolver->headers, "export header", api.header, owner);
}

static void declare(Resolver *resolver, Map *names, void *thing, Declaration declaration, Api api)
{
    const Target *target = map_get(&resolver->spec->named_targets, declaration.name);
    const Part *part = map_get(&resolver->spec->named_parts, declaration.name);
    if (target || part) {
        Place first = target ? target->place : part->place;
        diag_error(resolver->diags, declaration.place, "duplicate name '%s'", declaration.name);
        diag_note(resolver->diags, "first declared at %s:%u", first.file, first.line);
        diag_help(resolver->diags,
                  "libraries, parts, modules and executables share one set of names");
        return;
    }
    if (strings_contain(STRINGS(LAYOUT_NINJA, LAYOUT_COMPILE_COMMANDS), declaration.name))
        diag_error(resolver->diags, declaration.place,
                   "the name '%s' is taken by a file in the build folder", declaration.name);
    map_put(resolver->arena, names, declaration.name, thing);
    claim_api(resolver, declaration, api);
}

static void suggest(const Resolver *resolver, const char *typed, bool libraries)
{
    if (resolver->diags->errors > MOST_SUGGESTIONS)
        return;
    Strings names = {0};
    EACH (target, resolver->spec->model->targets) {
        if (libraries ? !target_is_library(target) : target->kind != KIND_EXECUTABLE)
            continue;
        vec_push(resolver->arena, &names, target->name);
        EACH (part, target->parts)
            vec_push(resolver->arena, &names, part->name);
    }
    if (!diag_suggest(resolver->diags, typed, names) && libraries)
        diag_help(
            resolver->diags,
            "`deps` takes libraries, parts and `pkg` values; a system library goes in `links`");
}

static void resolve_deps(Resolver *resolver, Usage *usage, Declaration user)
{
    EACH (name, usage->links) {
        bool is_ours = map_get(&resolver->spec->named_targets, name) ||
                       map_get(&resolver->spec->named_parts, name);
        if (is_ours && !text_equal(name, user.name)) {
            declaration_warning(resolver->diags, user, name,
                                "`links` looks for '%s' on the system, not in this project", name);
            diag_help(resolver->diags, "the project's own libraries go in `deps`");
        }
    }
    EACH (name, usage->dep_names) {
        Part *part = map_get(&resolver->spec->named_parts, name);
        Target *target = part ? part->target : map_get(&resolver->spec->named_targets, name);
        if (!target) {
            declaration_error(resolver->diags, user, name, "unknown dependency '%s'", name);
            suggest(resolver, name, true);
        } else if (!target_is_library(target)) {
            declaration_error(resolver->diags, user, name,
                              "cannot depend on the %s '%s': only libraries are linked",
                              declaration_of_target(target).call, name);
        } else {
            vec_push(resolver->arena, &usage->deps, (Dependency){target, part});
        }
    }
}

static Target *resolve_program(Resolver *resolver, const char *name, Declaration user,
                               const char *word)
{
    Target *target = map_get(&resolver->spec->named_targets, name);
    if (target && target->kind == KIND_EXECUTABLE)
        return target;
    if (target) {
        declaration_error(resolver->diags, user, word,
                          "cannot run '%s': it is a %s, not an executable", name,
                          declaration_of_target(target).call);
    } else {
        declaration_error(resolver->diags, user, word, "unknown executable '%s'", name);
        suggest(resolver, name, false);
    }
    return NULL;
}

// A generator's inputs were made by earlier ones, so its producers are complete by its turn.
static void resolve_tools(Resolver *resolver, Generator *generator)
{
    Map seen = {0};
    Strings names = generator_tool_names(resolver->arena, generator);
    EACH (name, names) {
        Target *tool = resolve_program(
            resolver, name, (Declaration){"generate", NULL, generator->place}, "command");
        if (tool && map_add(resolver->arena, &seen, name))
            vec_push(resolver->arena, &generator->tools, tool);
    }
    EACH (producer, generator->producers)
        EACH (tool, producer->tools)
            if (map_add(resolver->arena, &seen, tool->name))
                vec_push(resolver->arena, &generator->tools, tool);
}

void names_resolve(Arena *arena, Spec *spec, Diags *diags)
{
    Resolver resolver = {.arena = arena, .spec = spec, .diags = diags};
    Model *model = spec->model;
    EACH (target, model->targets) {
        declare(&resolver, &spec->named_targets, target, declaration_of_target(target),
                target->api);
        EACH (part, target->parts)
            if (spec_target(spec, target)->declares_parts)
                declare(&resolver, &spec->named_parts, part, declaration_of_part(part), part->api);
    }

    resolve_deps(&resolver, &spec->usage, (Declaration){"project", NULL, spec->place});
    EACH (target, model->targets) {
        resolve_deps(&resolver, &spec_target(spec, target)->own, declaration_of_target(target));
        resolve_deps(&resolver, &spec_target(spec, target)->shared, declaration_of_target(target));
        EACH (part, target->parts)
            resolve_deps(&resolver, &spec_part(spec, part)->usage, declaration_of_part(part));
    }
    EACH (generator, spec->generators)
        resolve_tools(&resolver, generator);
    for (size_t i = 0; i < model->tests.count; i++) {
        Declaration test = {"test", model->tests.items[i].name, spec->test_places.items[i]};
        resolve_program(&resolver, spec->test_programs.items[i], test, "run");
    }
}
