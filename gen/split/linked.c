#include "split/linked.h"

#include "base/file.h"
#include "base/path.h"
#include "import/files.h"
#include "split/copy.h"

static PartNotes find_parts(Arena *arena, const Model *model, const Image *image)
{
    bool may_be_split = image->kind == KIND_SHARED || image->kind == KIND_MODULE;
    const char *file = file_real_path(arena, model_build_path(arena, model, image->file));
    return may_be_split && file ? copy_find_parts(arena, file) : (PartNotes){0};
}

void linked_mark_splits(Arena *arena, Model *model)
{
    EACH (image, model->images)
        if (find_parts(arena, model, image).count)
            image_mark_split_at_link(image);
}

// The unit's name in the splitter's plan.
static const char *name_in_link(Arena *arena, const Node *node, const Unit *unit)
{
    if (!unit->source)
        return files_label(arena, unit->object);
    if (unit->home == node)
        return source_imported(unit->source).link_name;
    return text_format(arena, "%s(%s)", path_base(unit->home->image->file),
                       path_base(unit->source->object));
}

// Returns the parts by their members' keys.
static Map add_parts(Arena *arena, Model *model, Image *image, PartNotes records)
{
    Map parts = {0};
    image->parts.count = image->target->parts.count = 0;
    EACH (record, records) {
        const char *name = text_format(arena, "%s.%s", image->name, record.name);
        Part *part = model_add_part(arena, model, image->target, name);
        part->image = image;
        part->file = path_shorten(model->build_dir, record.path);
        vec_push(arena, &image->parts, part);
        EACH (key, record.keys)
            map_put(arena, &parts, key, part);
    }
    return parts;
}

void linked_divide_images(Arena *arena, Model *model, const Graph *graph)
{
    EACH (image, model->images) {
        PartNotes records =
            image->target->is_split_at_link ? find_parts(arena, model, image) : (PartNotes){0};
        if (records.count < 2)
            continue;
        Map parts = add_parts(arena, model, image, records);
        // A source that has not been linked yet is counted in the last part.
        EACH_REF (source, image->sources)
            source->part = vec_last(image->parts);
        const Node *node = graph->nodes.items[image->index];
        EACH (unit, node->units) {
            Part *part = map_get(&parts, part_note_key(arena, name_in_link(arena, node, unit)));
            if (part && unit->home == node && unit->source)
                image->sources.items[unit->position].part = part;
            else if (part)
                map_put(arena, &image->member_parts, unit->label, part);
        }
    }
}
