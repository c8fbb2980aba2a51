#include "check/advice.h"

#include "base/buffer.h"
#include "base/path.h"
#include "obj/cxx_name.h"
#include "obj/cxx_readable.h"

const char *advice_macro(const Definition *definition)
{
    const Source *source = definition->unit->source;
    if (!source || definition->unit->home != definition->node)
        return NULL;
    if (source->part && source->part->api.macro)
        return source->part->api.macro;
    return definition->node->image->target->api.macro;
}

static const char *site_of(const Finding *finding)
{
    return cxx_name_is_table(finding->symbol) ? "class" : "declaration";
}

void advice_add_macro(Arena *arena, Finding *finding, const char *macro)
{
    finding->help = text_format(arena, "add %s to the %s", macro, site_of(finding));
    finding->is_fixable = true;
}

// An object does not show whether such a member is inline, nor whether its class is marked.
static bool is_member_of_template(const Finding *finding)
{
    const Symbol *symbol = finding->definition->symbol;
    return symbol->kind == SYMBOL_FUNCTION && symbol->binding == BINDING_WEAK &&
           cxx_readable_parse(finding->name).in_template;
}

void advice_export(Arena *arena, Finding *finding, const Model *model)
{
    const Definition *definition = finding->definition;
    const Node *node = definition->node;
    const Source *source = definition->unit->source;
    const PlatformRules *rules = model_rules(model);
    const char *macro = advice_macro(definition);
    if (definition->exposure == HIDDEN_IN_ARCHIVE)
        finding->help = text_format(arena,
                                    "%s keeps the symbols of the archive %s to itself: link that "
                                    "directly, or make it a shared library",
                                    node->name, definition->unit->home->name);
    else if (definition->exposure == HIDDEN_BY_SCRIPT)
        finding->help =
            text_format(arena,
                        rules->has_version_scripts
                            ? "the version script hides it: list it under `global:` in %s"
                            : "the linker is told to hide it: export it in %s",
                        graph_export_files(arena, model, node));
    else if (definition->exposure == HIDDEN_BY_LIST)
        finding->repair = (Repair){REPAIR_LIST_EXPORT, node->image, NULL};
    else if (!source && definition->unit->home == node)
        finding->help = "its link line defines it: export the symbol that it stands for";
    else if (!unit_compile(definition->unit))
        finding->help =
            "it is hidden in a prebuilt object: rebuild that, or keep its users in one image";
    else if (rules->needs_dllimport && cxx_name_role(finding->symbol) == CXX_COVARIANT_THUNK)
        finding->help =
            "GCC exports no covariant thunk from a DLL, even for a marked class: override the "
            "function in the derived class too, or give it its base's result type";
    else if (!macro)
        finding->help =
            text_format(arena, "add %s to the %s", rules->export_attribute, site_of(finding));
    else if (rules->needs_dllimport && text_equal(model->platform.compiler, "gcc") &&
             is_member_of_template(finding))
        finding->help = text_format(
            arena,
            "if the explicit instantiation has %s, define the member outside its class and without "
            "`inline`, since GCC exports no inline member of one; if not, run `cleave fix`",
            macro);
    else
        advice_add_macro(arena, finding, macro);
}

Place advice_place(const Node *node)
{
    const Image *image = node->image;
    if (!image)
        return NOWHERE;
    bool is_part =
        image->parts.count == 1 && (image->target->images.count > 1 || image->parts.items[0]->file);
    return is_part ? image->parts.items[0]->place : image->target->place;
}

Place advice_debug_place(Arena *arena, const Model *model, const Unit *unit, Place place)
{
    if (!place.file || !unit_compile(unit))
        return IN_FILE(unit->label);
    const char *path = path_join(arena, unit->source->compile->folder, place.file);
    return (Place){path_shorten(model->source_dir, text_copy(arena, path)), place.line};
}
