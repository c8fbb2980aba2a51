#include "graph/misfit.h"

#include "base/path.h"

// Something that is surely for the link's own machine, whatever flags such as -m32 made that.
static const Object *find_native(const Node *node)
{
    EACH (unit, node->units)
        if (unit->source && unit->source->compile && unit->object->arch)
            return unit->object;
    EACH (edge, node->links)
        if (edge.node->is_toolchain && edge.node->units.count &&
            edge.node->units.items[0]->object->arch)
            return edge.node->units.items[0]->object;
    return NULL;
}

static bool is_foreign(const Object *object, const Object *native)
{
    return native && object->arch &&
           (object->format != native->format || !text_equal(object->arch, native->arch));
}

static Misfit foreign(Arena *arena, const Unit *unit, const char *file, const Object *native)
{
    const Object *object = unit->object;
    const char *fault =
        text_format(arena, "%s is for %s-%s, and the link is for %s-%s", unit->label,
                    format_rules(object->format)->format_name, object->arch,
                    format_rules(native->format)->format_name, native->arch);
    return (Misfit){unit, file, fault, "use a build of it for this platform", .is_foreign = true};
}

static const Unit *first_foreign(const Node *library, const Object *native)
{
    EACH (unit, library->units)
        if (is_foreign(unit->object, native))
            return unit;
    return NULL;
}

Misfits misfits_find(Arena *arena, const Node *node)
{
    Misfits misfits = {0};
    const Object *native = find_native(node);
    EACH (unit, node->units)
        if (unit->source && is_foreign(unit->object, native))
            vec_push(arena, &misfits, foreign(arena, unit, path_base(unit->object->path), native));
    EACH (edge, node->links) {
        const Node *library = edge.node;
        if (library->image || library->is_toolchain || !library->units.count)
            continue;
        const Unit *unit = first_foreign(library, native);
        if (unit)
            vec_push(arena, &misfits, foreign(arena, unit, library->found_as, native));
        else if (library->lacks_index)
            vec_push(arena, &misfits,
                     (Misfit){library->units.items[0], library->found_as,
                              "the archive has no index of its symbols", "run `ranlib` on it",
                              .is_foreign = false});
    }
    return misfits;
}

// The line that finds fault with the file, and does not just say where a name is used; or NULL.
static const char *find_complaint(Strings lines, const char *file)
{
    EACH (line, lines)
        if (strstr(line, file) && !text_starts(line, ">>>") && !strstr(line, "in function") &&
            !strstr(line, "undefined"))
            return line;
    return NULL;
}

// Whether the linker passed the library over, and then lacked a name that was to come from it.
static bool is_missed(const Node *node, const Node *library, const Map *words)
{
    return !library->image &&
           (vec_any(node->definitions, definition,
                    definition->unit->home == library && map_get(words, definition->name->text)) ||
            vec_any(node->imports, import,
                    import->provider && import->provider->node == library &&
                        map_get(words, import->name->text)));
}

void misfits_judge(Arena *arena, Node *node, Misfits misfits, bool has_linked, const char *output,
                   const Map *words)
{
    Strings lines = misfits.count ? text_lines(arena, output) : (Strings){0};
    EACH (misfit, misfits) {
        misfit.complaint = find_complaint(lines, misfit.file);
        if (!misfit.complaint && misfit.unit->object->member) // mold names only that
            misfit.complaint = find_complaint(lines, misfit.unit->object->member);
        if ((misfit.complaint && !has_linked) ||
            (misfit.is_foreign && is_missed(node, misfit.unit->home, words)))
            vec_push(arena, &node->refused, misfit);
    }
}
