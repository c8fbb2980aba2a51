#include "install/install.h"

#include "base/path.h"
#include "install/absent_headers.h"
#include "install/cmake_package.h"
#include "install/headers.h"
#include "install/ownership.h"
#include "install/pkg_config.h"
#include "install/products.h"
#include "manifest/declaration.h"

// Only a warning: the library may reach its users some other way.
static void warn_of_absent_libraries(Arena *arena, const Spec *spec, Diags *diags)
{
    Map warned = {0};
    EACH (image, spec->model->images) {
        if (!products_are_installed(spec, image->target))
            continue;
        EACH (soname, spec_image(spec, image)->supplied)
            if (map_add(arena, &warned, soname))
                diag_warning(diags, image->target->place,
                             "'%s' loads %s, but that library is here only under another name",
                             image->target->name, soname);
        EACH (link, image->links) {
            const Target *library = link.image->target;
            if (library->kind == KIND_SHARED && !products_are_installed(spec, library) &&
                map_add(arena, &warned, library->name))
                declaration_warning(diags, declaration_of_target(library), "install",
                                    "'%s' is not installed, but '%s' is, and links it",
                                    library->name, image->target->name);
        }
    }
}

// A package of programs alone is expected to put nothing in the libraries' folder.
static bool is_loadable(const Spec *spec, const Entry *entry)
{
    return path_below(spec->folders.lib, entry->path) ||
           (entry->owner && entry->owner->kind == KIND_MODULE);
}

static void check_folders(Contents *contents)
{
    Map reported = {0};
    EACH (entry, contents->entries) {
        for (const char *above = entry->path; strchr(above, '/');) {
            above = path_folder(contents->arena, above);
            const Entry *rival = map_get(&contents->by_path, above);
            if (rival && map_add(contents->arena, &reported, above))
                contents->failed = !diag_error(
                    contents->diags, rival->owner ? rival->owner->place : rival->place,
                    "cannot install %s, which must be the folder of %s", above, entry->path);
        }
    }
}

bool install_gather(const Spec *spec, Contents *contents)
{
    Arena *arena = contents->arena;
    Walker walker = usage_walker(arena, spec);
    Interfaces interfaces = {0};
    contents->package = interface_name(arena, spec->model->name);
    warn_of_absent_libraries(arena, spec, contents->diags);
    EACH (target, spec->model->targets) {
        if (!products_are_installed(spec, target))
            continue;
        products_add(contents, spec, target);
        if (!target_is_library(target))
            continue;
        headers_add(contents, &walker, target);
        vec_push(arena, &interfaces, interface_of(contents, spec, target));
        EACH (part, target->parts)
            if (spec_part(spec, part)->names.pkg_config || spec_part(spec, part)->names.cmake_name)
                vec_push(arena, &interfaces, interface_of_part(contents, spec, part));
    }
    EACH (file, spec->data_files)
        contents_add(
            contents,
            (Entry){.path = file.destination,
                    .place = file.place,
                    .is_program =
                        text_equal(path_folder(arena, file.destination), spec->folders.bin),
                    .link = file.link,
                    .origin = file.path ? model_source_path(arena, spec->model, file.path) : NULL});
    absent_headers_warn(contents, spec->model);
    // Last, so that an install cut short advertises nothing that is not there.
    EACH_REF (interface, interfaces)
        if (interface->pkg_config)
            pkg_config_add(contents, spec, interface);
    if (interfaces.count)
        cmake_package_add(contents, spec, interfaces);
    else if (vec_any(contents->entries, entry, is_loadable(spec, entry)))
        ownership_add_list(contents);
    if (!contents->entries.count) {
        diag_warning(contents->diags, spec->place, "this project has nothing to install");
        diag_help(contents->diags, "an executable is installed only with `install = true`");
    }
    check_folders(contents);
    return !contents->failed;
}
