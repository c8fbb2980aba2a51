#include "manifest/spec.h"

#include "base/path.h"
#include "manifest/artifacts.h"
#include "manifest/compile.h"
#include "manifest/declaration.h"
#include "manifest/facade_link.h"
#include "manifest/internals.h"
#include "manifest/layout.h"
#include "manifest/link.h"
#include "manifest/names.h"
#include "manifest/order.h"
#include "manifest/partition.h"
#include "manifest/views.h"

FileStamp spec_watch(Arena *arena, Spec *spec, const char *path)
{
    FileStamp stamp = file_stamp(path);
    if (map_add(arena, &spec->watched, path))
        vec_push(arena, &spec->watches, (Watch){path, .stamp = stamp});
    return stamp;
}

const LinkLine *spec_parse_link_flags(Arena *arena, Spec *spec, Strings flags)
{
    void **parsed = map_slot(arena, &spec->parsed_flags, strings_join(arena, flags, "\n"));
    if (!*parsed) {
        LinkLine *line = *parsed = NEW(arena, LinkLine);
        *line = link_line_parse_flags(arena, flags, spec->model->build_dir);
    }
    return *parsed;
}

const char *spec_installed(Arena *arena, const Spec *spec, const char *path)
{
    const char *library = path_below(LAYOUT_LIBRARIES, path), *program = path_below("bin", path);
    return library   ? path_join(arena, spec->folders.lib, library)
           : program ? path_join(arena, spec->folders.bin, program)
                     : path;
}

static Image *add_image(Arena *arena, Spec *spec, Part *part)
{
    const TargetSpec *target = spec_target(spec, part->target);
    Image *image = model_add_image(arena, spec->model, part->target,
                                   target->split ? part->name : part->target->name);
    vec_push(arena, &spec->images, NEW(arena, ImageSpec));
    image->budget = target->split ? part->budget : target->budget;
    return image;
}

static void make_images(Arena *arena, Spec *spec, Parts order)
{
    EACH (part, order) {
        if (!spec_part(spec, part)->has_inputs)
            continue;
        Images images = part->target->images;
        bool joins = images.count && !spec_target(spec, part->target)->split;
        part->image = joins ? images.items[0] : add_image(arena, spec, part);
        part->image->keep |= spec_part(spec, part)->keep;
        vec_push(arena, &part->image->parts, part);
    }
}

// A merged library has no file to leave for later.
static void settle_lazy_parts(const Spec *spec, const Target *target, Diags *diags)
{
    const TargetSpec *declared = spec_target(spec, target);
    EACH (part, target->parts) {
        part->is_lazy &= part->image && (declared->split || declared->is_divided);
        if (part->is_lazy && !platform_loads_lazily(&spec->model->platform)) {
            declaration_warning(diags, declaration_of_part(part), "lazy",
                                "the part '%s' " PLATFORM_NOT_LAZY, part->name);
            part->is_lazy = false;
        }
    }
    if (declared->is_divided && target->images.count &&
        !vec_any(target->images.items[0]->parts, part, !part->is_lazy))
        declaration_error(diags, declaration_of_target(target), "lazy",
                          "under an automatic boundary, one part of '%s' must load at start-up",
                          target->name);
}

static void mark_generated_headers(Arena *arena, const Spec *spec, Parts order)
{
    EACH (part, order) {
        PartSpec *declared = spec_part(spec, part);
        EACH (generator, spec_target(spec, part->target)->generators)
            if (generator->makes_header)
                vec_push(arena, &declared->generators, generator);
        declared->awaits_generator = declared->generators.count > 0;
        declared->has_view = spec_target(spec, part->target)->shared.view != NULL;
        EACH (need, declared->needs) {
            declared->awaits_generator |= spec_part(spec, need)->awaits_generator;
            declared->has_view |= spec_part(spec, need)->has_view;
        }
    }
}

static void mark_tools(Arena *arena, const Spec *spec, Diags *diags)
{
    Images tools = {0};
    EACH (generator, spec->generators) {
        generator_expand(arena, spec->model, generator);
        generator->recipe.has_views = !text_equal(spec->common_view, LAYOUT_GENERATED);
        EACH (tool, generator->tools)
            vec_append(arena, &tools, tool->images);
    }
    Images needed = model_closure(arena, spec->model, tools);
    EACH (image, needed) {
        spec_image(spec, image)->serves_tool = true;
        if (image->kind == KIND_SHARED && image->target->visibility == VISIBILITY_COMPUTED) {
            declaration_error(diags, declaration_of_target(image->target), "visibility",
                              "a tool that `generate` runs links '%s', so its exports cannot wait "
                              "for the whole project to compile",
                              image->name);
            diag_help(diags, "use visibility = \"default\" or export macros for this library");
        }
    }
}

bool spec_resolve(Arena *arena, Spec *spec, Diags *diags)
{
    Parts order = {0};
    names_resolve(arena, spec);
    views_plan(arena, spec, diags);
    internals_share_settings(arena, spec);
    partition_inputs(arena, spec, diags);
    if (!order_parts(arena, spec, &order, diags) || diags->errors)
        return false;

    make_images(arena, spec, order);
    EACH (target, spec->model->targets)
        settle_lazy_parts(spec, target, diags);
    mark_generated_headers(arena, spec, order);
    compile_plan(arena, spec, diags);
    internals_share_objects(arena, spec);
    artifacts_name(arena, spec, diags);
    link_plan(arena, spec);
    facade_link_plan(arena, spec);
    mark_tools(arena, spec, diags);
    return diags->errors == 0;
}
