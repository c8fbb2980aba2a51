#include "check/second_look.h"

#include "check/advice.h"
#include "check/debug_object.h"

struct SecondLook {
    const Checker *checker;
    DebugObjects recompiled;
    Map locals;  // by a source's path: the Strings that list_definitions gives
    Map objects; // by a probe's path: its Objects
};

SecondLook *second_look_open(const Checker *checker)
{
    SecondLook *look = NEW(checker->arena, SecondLook);
    *look = (SecondLook){checker, .recompiled = {checker->arena, checker->graph->model,
                                                 .findings = checker->findings}};
    return look;
}

// The classes and inline functions that a file defines, each as a mangled name holds it: "4Item".
static Strings list_definitions(Arena *arena, const char *path)
{
    Arena scratch = {0};
    Lexer lexer = lexer_open(&scratch, path);
    Strings names = {0};
    bool in_class_head = false, in_inline_head = false;
    for (Token token, name = {0}; (token = lexer_next_code(&lexer)).kind; name = token) {
        bool opens_class = token_is(token, "{") || token_is(token, "final") ||
                           (token_is(token, ":") && lexer.text[token_end(token)] != ':');
        if (name.kind == TOKEN_WORD &&
            (in_class_head ? opens_class : in_inline_head && token_is(token, "(")))
            vec_push(arena, &names,
                     text_format(arena, "%zu%s", name.length, token_copy(&scratch, name)));
        in_class_head = token_is(token, "struct") || token_is(token, "class") ||
                        (in_class_head && token.kind == TOKEN_WORD);
        in_inline_head =
            token_is(token, "inline") || (in_inline_head && !token_is_sign(token, ";{"));
    }
    arena_free(&scratch);
    return names;
}

bool second_look_is_local(SecondLook *look, const Unit *unit, const char *symbol)
{
    Arena *arena = look->checker->arena;
    if (!look->checker->index || !debug_object_is_possible(unit))
        return false;
    Strings *names = map_get(&look->locals, unit->source->path);
    if (!names) {
        map_put(arena, &look->locals, unit->source->path, names = NEW(arena, Strings));
        *names = list_definitions(
            arena, model_source_path(arena, look->checker->graph->model, unit->source->path));
    }
    return vec_any(*names, name, strstr(symbol, name));
}

static const char *compile_again(SecondLook *look, const Unit *unit)
{
    return look->checker->index && debug_object_is_possible(unit)
               ? debug_object_make(&look->recompiled, unit)
               : NULL;
}

const Symbol *second_look_symbol(SecondLook *look, const Unit *unit, const char *symbol)
{
    Arena *arena = look->checker->arena;
    const char *path = compile_again(look, unit);
    if (!path)
        return NULL;
    Objects *objects = MAP_VALUE(arena, &look->objects, path, Objects);
    if (!objects->count &&
        !object_read_with(arena, path, READ_FOR_CHECKS, objects, &(Diags){.arena = arena}))
        return NULL;
    EACH_REF (found, objects->items[0].symbols)
        if (text_equal(found->name, symbol))
            return found;
    return NULL;
}

Place second_look_origin(SecondLook *look, const Unit *unit, const char *symbol)
{
    const Checker *checker = look->checker;
    Arena scratch = {0};
    DebugInfo *info = unit_debug_info(&scratch, checker->graph, unit);
    const char *path = info ? NULL : compile_again(look, unit);
    info = path ? debug_info_open(&scratch, path) : info;
    Place place = info ? debug_info_origin(info, symbol) : NOWHERE;
    if (place.file)
        place = advice_debug_place(checker->arena, checker->graph->model, unit, place);
    arena_free(&scratch);
    return place;
}
