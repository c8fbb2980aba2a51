#include "graph/exposure.h"

#include "base/path.h"
#include "graph/pattern.h"
#include "obj/cxx_name.h"

const bool *exposure_listed(Arena *arena, const Node *node)
{
    Strings names = {0}, patterns = node->image->target->exports;
    vec_reserve(arena, &names, node->definitions.count);
    EACH (definition, node->definitions)
        vec_push(arena, &names, definition->name->text);
    return pattern_select(arena, patterns, names);
}

bool exposure_is_private_archive(const Node *user, const Node *archive)
{
    if (!archive || archive == user)
        return false;
    const Image *image = archive->image;
    if (!image && !archive->units.items[0]->object->member) // a bare object
        return false;
    const char *file = image && image->file ? path_base(image->file) : archive->name;
    return (image && image->private_symbols) || strings_contain(user->policy.excluded, "ALL") ||
           strings_contain(user->policy.excluded, file);
}

static Exposure exposure_in_objects(const Model *model, const Definition *definition)
{
    const Node *node = definition->node;
    bool is_private = exposure_is_private_archive(node, definition->unit->home);
    if (model_rules(model)->has_def_files) {
        // A .def file can export what no object marks, and nothing can hide what one does.
        if (definition->flags & SYMBOL_EXPORTED)
            return EXPORTED;
        if (is_private)
            return HIDDEN_IN_ARCHIVE;
        bool is_listed = node->exports_all || node->image->target->visibility != VISIBILITY_HIDDEN;
        bool can_export = node_is_shared(node) && !node_ignores(node, definition->symbol);
        return is_listed && can_export ? EXPORTED : HIDDEN_IN_OBJECT;
    }
    // All but lld hide a name for the sake of any copy in such an archive, even one that lost.
    if (is_private || (definition->has_private_copy && node->linker != LINKER_LOOKS_BACK))
        return HIDDEN_IN_ARCHIVE;
    // On ELF, the most restrictive mention wins.
    bool visible = (definition->flags & SYMBOL_EXPORTED) && !(definition->flags & SYMBOL_INTERNAL);
    return visible ? EXPORTED : HIDDEN_IN_OBJECT;
}

static void apply_script(Node *node)
{
    EACH (definition, node->definitions)
        if (definition->exposure == EXPORTED && !definition->symbol->version &&
            version_script_hides(node->version_script, definition->name->text))
            definition->exposure = HIDDEN_BY_SCRIPT;
}

static void keep_only_listed(Arena *arena, Node *node, bool spares_own)
{
    const bool *listed = exposure_listed(arena, node);
    EACH (definition, node->definitions)
        if (!*listed++ && definition->exposure == EXPORTED &&
            !(spares_own && definition->unit->home->image))
            definition->exposure = HIDDEN_BY_LIST;
}

// Unless it is told not to, MinGW exports everything from a DLL in which nothing is marked.
static bool exports_by_default(const Model *model, const Node *node)
{
    return model_rules(model)->auto_exports && !node->policy.excludes_all &&
           !vec_any(node->definitions, definition, definition->flags & SYMBOL_EXPORTED);
}

void exposure_decide(Arena *arena, const Model *model, Node *node)
{
    const Target *target = node->image->target;
    node->exports_all = node->image->exports_all || node->policy.exports_all ||
                        node->lacks_export_file || exports_by_default(model, node);
    EACH (definition, node->definitions)
        definition->exposure =
            definition->name->on_device ? HIDDEN_IN_OBJECT : exposure_in_objects(model, definition);
    if (target->kind == KIND_MODULE && target->exports.count &&
        target->visibility != VISIBILITY_COMPUTED)
        keep_only_listed(arena, node, false);
    else if (target->exports.count && model_hides_outside_archives(model, target))
        keep_only_listed(arena, node, true);
    if (node->version_script)
        apply_script(node);
}

// Whether the loader must choose between this and another image's definition, which it can only do
// among exports: for shared state, for a type, or for a weak default and its strong override.
static bool needs_one_identity(const Definition *definition)
{
    const Name *name = definition->name;
    bool is_weak = definition->symbol->binding == BINDING_WEAK, has_weak_twin = false;
    for (const Definition *other = name->definitions; other; other = other->next) {
        if (other == definition || other->node->is_archive)
            continue;
        if ((other->symbol->binding == BINDING_WEAK) != is_weak && other->node->image)
            return true;
        has_weak_twin |= is_weak;
    }
    // Even a constant's address may serve as a tag. Nobody compares those of vtables.
    CxxRole role = cxx_name_role(name->text);
    bool is_variable = definition->symbol->kind == SYMBOL_DATA && !cxx_name_is_table(name->text);
    return has_weak_twin && (is_variable || (definition->symbol->flags & SYMBOL_WRITABLE) ||
                             role == CXX_TYPE_INFO || role == CXX_GUARD);
}

void exposure_trim(Arena *arena, Node *node)
{
    if (node->image->target->visibility != VISIBILITY_COMPUTED)
        return;
    const bool *listed = exposure_listed(arena, node);
    EACH (definition, node->definitions) {
        bool needed = *listed++ || definition->imported;
        if (format_rules(definition->unit->object->format)->has_def_files)
            needed |= (definition->flags & SYMBOL_EXPORTED) != 0;
        else
            needed = needed || needs_one_identity(definition);
        if (!needed && definition->exposure == EXPORTED)
            definition->exposure = HIDDEN_BY_LIST;
    }
}
