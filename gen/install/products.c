#include "install/products.h"

#include "base/path.h"
#include "install/vendored.h"

bool products_are_installed(const Spec *spec, const Target *target)
{
    return spec_target(spec, target)->install_folder != NULL;
}

const char *products_path(Arena *arena, const Spec *spec, const Target *target, const char *file)
{
    const TargetSpec *declared = spec_target(spec, target);
    return declared->install_by_default
               ? spec_installed(arena, spec, file)
               : path_join(arena, declared->install_folder, path_base(file));
}

static void add(Contents *contents, const Spec *spec, const Target *target, const char *file,
                const char *link_target)
{
    if (!file)
        return;
    Arena *arena = contents->arena;
    const char *full_name = map_get(&spec->full_names, file);
    Entry entry = {.path = products_path(arena, spec, target, full_name ? full_name : file),
                   .owner = target,
                   .is_built = true};
    if (link_target)
        entry.link = path_base(link_target);
    else
        entry.origin = model_build_path(arena, spec->model, file);
    contents_add(contents, entry);
    if (full_name)
        contents_add(contents, (Entry){.path = products_path(arena, spec, target, file),
                                       .owner = target,
                                       .link = path_base(full_name)});
}

// Images come before the files that stand for them, so that no name ever leads nowhere.
void products_add(Contents *contents, const Spec *spec, const Target *target)
{
    EACH (part, target->parts)
        add(contents, spec, target, part->file, NULL);
    EACH (image, target->images) {
        add(contents, spec, target, image->file, NULL);
        add(contents, spec, target, spec_image(spec, image)->import_library, NULL);
        EACH (library, spec_image(spec, image)->vendored)
            vendored_add_loaded(contents, target, library);
    }
    EACH_REF (facade, spec_target(spec, target)->facades) {
        add(contents, spec, target, facade->file, facade->link_target);
        add(contents, spec, target, facade->import_library, NULL);
    }
}
