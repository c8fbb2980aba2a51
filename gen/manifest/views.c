// Generated files lie together in gen/, so that folder on an include path would show them all. A
// view is a folder that shows some, through headers of one line. If `core` lists gen/config.h:
//
//     .cleave/views/core/config.h      #include "../../../gen/config.h"
//
// That way a header still finds its neighbours. But a name in quotes is sought among those first,
// so gen/parser.c would get this config.h, whoever lists it. Where a name is contested like that,
// the other targets' files are shown by copies or links, which have only the view for neighbours.
#include "manifest/views.h"

#include "base/path.h"
#include "manifest/layout.h"
#include "model/language.h"

typedef struct {
    Arena *arena;
    Spec *spec;
    Diags *diags;
    Map shown;     // each file of each view, to its Product
    Map contested; // a generated folder, to the Products in it whose names others have too
} Viewer;

static void show(Viewer *viewer, const char *view, const Product *product, bool is_detached)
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

    if (!is_detached) {
        const char *way = path_relative(arena, path_join(arena, "/", path_folder(arena, path)),
                                        path_join(arena, "/", product->path));
        const char *text = text_format(arena, "#include \"%s\"\n", way);
        vec_push(arena, &viewer->spec->configured_files,
                 (ConfiguredFile){path, text, .size = strlen(text)});
    } else if (product->generator) {
        vec_push(arena, &product->generator->recipe.links, (ViewLink){product->path, path});
    } else {
        vec_push(arena, &viewer->spec->configured_files,
                 (ConfiguredFile){path, product->text, .size = product->size});
    }
}

static void add_names_in(Viewer *viewer, const Usage *usage, Map *folders, Map *names)
{
    EACH (path, usage->include_dirs) {
        if (!map_add(viewer->arena, folders, path))
            continue;
        spec_watch(viewer->arena, viewer->spec, path);
        Folder folder = folder_list(viewer->arena, path, NULL);
        EACH (entry, folder.entries)
            map_add(viewer->arena, names, entry.name);
    }
}

static void find_contested(Viewer *viewer)
{
    Arena *arena = viewer->arena;
    Spec *spec = viewer->spec;
    size_t listers = 0;
    EACH (target, spec->targets)
        listers += target->generated_code.count > 0;
    if (listers < 2)
        return;
    Map folders = {0}, names = {0}, outputs = {0};
    EACH (project, spec->projects)
        add_names_in(viewer, project, &folders, &names);
    EACH (target, spec->targets) {
        add_names_in(viewer, &target->own, &folders, &names);
        add_names_in(viewer, &target->shared, &folders, &names);
    }
    EACH (part, spec->parts)
        add_names_in(viewer, &part->usage, &folders, &names);
    EACH (product, spec->products)
        if (!map_add(arena, &outputs, product->name))
            map_add(arena, &names, path_base(product->name));
    EACH (product, spec->products) {
        if (!product->lister || !language_is_header(product->name) ||
            !map_get(&names, path_base(product->name)))
            continue;
        Products *rivals =
            MAP_VALUE(arena, &viewer->contested, path_folder(arena, product->path), Products);
        vec_push(arena, rivals, product);
    }
}

static void show_listed(Viewer *viewer, const Target *target, const Product *product)
{
    Arena *arena = viewer->arena;
    Spec *spec = viewer->spec;
    const Products *rivals = map_get(&viewer->contested, path_folder(arena, product->path));
    bool is_detached = rivals && vec_any(*rivals, rival, rival->lister != target);
    bool is_header = language_is_header(product->name);
    if (!is_header && !is_detached)
        return;
    const char *view = spec_target(spec, target)->shared.view =
        path_join(arena, LAYOUT_VIEWS, target->name);
    spec->common_view = LAYOUT_COMMON_VIEW;
    show(viewer, view, product, is_detached);
    if (!is_header) {
        const char *path = path_shorten(spec->model->source_dir,
                                        model_build_path(arena, spec->model, product->path));
        map_put(arena, &spec->detours, text_concat(arena, view, path),
                (void *)path_join(arena, view, product->name));
    }
}

// Generated data, as for `.incbin`, is visible to every target. No #include can stand in for it.
static void show_to_all(Viewer *viewer, const Product *product)
{
    const char *view = viewer->spec->common_view;
    bool is_code = language_is_code(product->name);
    if (!product->lister ||
        (!is_code && !map_get(&viewer->shown, path_join(viewer->arena, view, product->name))))
        show(viewer, view, product, !is_code);
    if (!product->lister && product->generator && language_is_header(product->name))
        product->generator->serves_all = true;
}

void views_plan(Arena *arena, Spec *spec, Diags *diags)
{
    Viewer viewer = {.arena = arena, .spec = spec, .diags = diags};
    bool has_namesakes =
        vec_any(spec->products, product, !text_starts(product->path, LAYOUT_GENERATED "/"));
    spec->common_view = has_namesakes ? LAYOUT_COMMON_VIEW : LAYOUT_GENERATED;
    find_contested(&viewer);
    EACH (target, spec->model->targets)
        EACH (product, spec_target(spec, target)->generated_code)
            show_listed(&viewer, target, product);
    EACH (product, spec->products)
        show_to_all(&viewer, product);
}

const char *views_detour(Arena *arena, const Spec *spec, const Source *source)
{
    const char *view = spec_target(spec, source->part->target)->shared.view;
    return source->generated && view
               ? map_get(&spec->detours, text_concat(arena, view, source->path))
               : NULL;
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
