#include "check/advice.h"

#include "base/buffer.h"
#include "obj/demangle.h"

const char *advice_macro(const Definition *definition)
{
    const Source *source = definition->unit->source;
    if (!source || definition->unit->home != definition->node)
        return NULL;
    if (source->part && source->part->api.macro)
        return source->part->api.macro;
    return definition->node->image->target->api.macro;
}

static const char *site_of(const Definition *definition)
{
    const char *name = definition->name->text;
    bool belongs_to_class = demangle_is_type_info(name) || text_starts(name, "_ZTV") ||
                            text_starts(name, "_ZTT") || text_starts(name, "??_7");
    return belongs_to_class ? "class" : "declaration";
}

const char *advice_add_macro(Arena *arena, const char *macro, const Definition *definition)
{
    return text_format(arena, "add %s to the %s, or run `cleave fix`", macro, site_of(definition));
}

// An object does not show whether such a member is inline, nor whether its class is marked.
static bool is_member_of_template(Arena *arena, const Definition *definition)
{
    const char *name = demangle(arena, definition->name->text), *scope = strstr(name, ">::");
    return definition->symbol->kind == SYMBOL_FUNCTION &&
           definition->symbol->binding == BINDING_WEAK && scope &&
           scope < name + strcspn(name, "(");
}

static const char *advise_macro(Arena *arena, const Model *model, const Definition *definition)
{
    const char *macro = advice_macro(definition);
    const Source *source = definition->unit->source;
    if (!source || !source->compile)
        return "it is hidden in a prebuilt object: rebuild that, or keep its users in one image";
    if (model_rules(model)->needs_dllimport && text_starts(definition->name->text, "_ZTc"))
        return "GCC exports no covariant thunk from a DLL, even for a marked class: override the "
               "function in the derived class too, or give it its base's result type";
    if (model_rules(model)->needs_dllimport && text_equal(model->platform.compiler, "gcc") &&
        macro && is_member_of_template(arena, definition))
        return text_format(arena,
                           "if the explicit instantiation has %s, define the member outside its "
                           "class and without `inline`, since GCC exports no inline member of "
                           "one; if not, run `cleave fix`",
                           macro);
    if (macro)
        return advice_add_macro(arena, macro, definition);
    return text_format(arena, "add %s to the %s", model_rules(model)->export_attribute,
                       site_of(definition));
}

const char *advice_export(Arena *arena, const Model *model, const Definition *definition)
{
    const char *image = definition->node->name, *home = definition->unit->home->name;
    switch (definition->exposure) {
    case HIDDEN_IN_ARCHIVE:
        return text_format(arena,
                           "%s keeps the symbols of the archive %s to itself: link that "
                           "directly, or make it a shared library",
                           image, home);
    case HIDDEN_BY_SCRIPT:
        return text_format(arena, "the version script hides it: list it under `global:` in %s",
                           definition->node->image->target->version_script);
    case HIDDEN_BY_LIST:
        return text_format(arena, "add it to the `exports` of %s", image);
    default:
        return advise_macro(arena, model, definition);
    }
}

Place advice_place(const Node *node)
{
    const Image *image = node->image;
    if (!image)
        return NOWHERE;
    bool is_part = image->target->images.count > 1 && image->parts.count == 1;
    return is_part ? image->parts.items[0]->place : image->target->place;
}

const char *advice_list(Arena *arena, Strings items, size_t most)
{
    Map seen = {0};
    Strings distinct = {0};
    EACH (item, items)
        if (map_add(arena, &seen, item))
            vec_push(arena, &distinct, item);
    if (distinct.count > most + 1) {
        distinct.items[most] = text_format(arena, "%zu more", distinct.count - most);
        distinct.count = most + 1;
    }
    Buffer list = {.arena = arena};
    for (size_t i = 0; i < distinct.count; i++) {
        buffer_add(&list, i == 0 ? "" : i + 1 < distinct.count ? ", " : " and ");
        buffer_add(&list, distinct.items[i]);
    }
    return buffer_text(&list);
}
