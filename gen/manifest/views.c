// Generated files lie together in gen/, so that folder on an include path would show them all. A
// view is a folder that shows some, through headers of one line. If `core` lists gen/config.h:
//
//     .cleave/views/core/config.h      #include "../../../gen/config.h"
//
// A link would not do: the header must find its neighbours, and Ninja must learn its real name.
#include "manifest/views.h"

#include "base/path.h"
#include "manifest/layout.h"
#include "model/language.h"

typedef struct {
    Arena *arena;
    Spec *spec;
    Diags *diags;
    Map shown; // each file of each view, to its Product
} Viewer;

static void show(Viewer *viewer, const char *view, const Product *product)
{
    Arena *arena = viewer->arena;
    const char *path = path_join(arena, view, product->name);
    const Product *first = map_get(&viewer->shown, path);
    if (first && first != product) {
        diag_error(viewer->diags, product->place, "duplicate output '%s'", product->name);
        diag_note(viewer->diags, "the first is at %s:%u", first->place.file, first->place.line);
        diag_help(viewer->diags, "rename one, or list each in a target of its own");
    }
    map_put(arena, &viewer->shown, path, (void *)product);
    if (first || text_equal(view, LAYOUT_GENERATED))
        return;

    Language language;
    if (language_is_header(product->name) || language_of(product->name, &language)) {
        const char *way = path_relative(arena, path_join(arena, "/", path_folder(arena, path)),
                                        path_join(arena, "/", product->path));
        const char *text = text_format(arena, "#include \"%s\"\n", way);
        vec_push(arena, &viewer->spec->configured_files,
                 (ConfiguredFile){path, text, strlen(text)});
    } else if (product->generator) {
        // It may be data for `.incbin`, so step-generate makes a link after all.
        vec_push(arena, &product->generator->recipe.data_files, product->name);
    } else {
        vec_push(arena, &viewer->spec->configured_files,
                 (ConfiguredFile){path, product->text, product->size});
    }
}

// Only a header or a source is kept from those that do not list it.
static bool is_common(const Viewer *viewer, const Product *product)
{
    Language language;
    if (!product->is_listed)
        return true;
    return !language_is_header(product->name) && !language_of(product->name, &language) &&
           !map_get(&viewer->shown,
                    path_join(viewer->arena, viewer->spec->common_view, product->name));
}

void views_plan(Arena *arena, Spec *spec, Diags *diags)
{
    Viewer viewer = {.arena = arena, .spec = spec, .diags = diags};
    spec->common_view = LAYOUT_GENERATED;
    EACH (target, spec->model->targets) {
        TargetSpec *declared = spec_target(spec, target);
        EACH (header, declared->generated_headers) {
            declared->shared.view = path_join(arena, LAYOUT_VIEWS, target->name);
            spec->common_view = LAYOUT_COMMON_VIEW;
            show(&viewer, declared->shared.view, header);
        }
    }
    EACH (product, spec->products)
        if (!text_starts(product->path, LAYOUT_GENERATED "/"))
            spec->common_view = LAYOUT_COMMON_VIEW;
    EACH (product, spec->products) {
        if (is_common(&viewer, product))
            show(&viewer, spec->common_view, product);
        if (!product->is_listed && product->generator && language_is_header(product->name))
            product->generator->serves_all = true;
    }
}

Strings views_below(Arena *arena, const Spec *spec, const Part *part)
{
    Strings views = {0};
    Parts pending = {0};
    Map seen = {0};
    vec_append(arena, &pending, spec_part(spec, part)->needs);
    for (size_t i = 0; i < pending.count; i++) {
        const Part *need = pending.items[i];
        if (!spec_part(spec, need)->has_view || !map_add(arena, &seen, need->name))
            continue;
        if (spec_target(spec, need->target)->shared.view)
            vec_push(arena, &views, spec_target(spec, need->target)->shared.view);
        vec_append(arena, &pending, spec_part(spec, need)->needs);
    }
    return views;
}
