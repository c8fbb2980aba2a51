// An object is stale when the build tool would make it again: its source or a header is newer or
// gone, or its flags have changed.
#include "base/depfile.h"
#include "base/file.h"
#include "base/path.h"
#include "import/cmake/import.h"
#include "import/cmake/ninja_logs.h"

typedef struct {
    Import *import;
    Map dependencies;     // Ninja's: object -> NinjaFile
    Map changed_commands; // Ninja's: a set of objects
} Records;

static Input *find_input(Import *import, const char *folder, const char *spelling)
{
    Input *input = path_is_absolute(spelling) ? map_get(&import->inputs, spelling) : NULL;
    if (input)
        return input;
    Arena *arena = import->arena;
    const char *path = path_join(arena, folder, spelling);
    input = map_get(&import->inputs, path);
    if (!input) {
        // `..` may follow a symbolic link, so the file is found by its own spelling.
        const char *spelt =
            path_is_absolute(spelling) ? spelling : text_format(arena, "%s/%s", folder, spelling);
        input = NEW(arena, Input);
        *input = (Input){.path = path, .modified = file_stamp(spelt).modified};
        input->is_gone = !input->modified && !file_exists(spelt);
        map_put(arena, &import->inputs, path, input);
    }
    if (path_is_absolute(spelling))
        map_put(arena, &import->inputs, text_copy(arena, spelling), input);
    return input;
}

static void read_depfile(Import *import, const char *folder, const char *product, Unit *unit)
{
    Arena scratch = {0};
    const char *text = file_read(&scratch, text_concat(&scratch, product, ".d"), NULL, NULL);
    Strings names = depfile_parse(&scratch, text ? text : "");
    EACH (name, names)
        vec_push(import->arena, &unit->inputs, find_input(import, folder, name));
    arena_free(&scratch);
}

static void add_inputs_of(Records *records, const char *folder, const char *product, Unit *unit)
{
    Import *import = records->import;
    const NinjaFile *logged = map_get(&records->dependencies, import_build_path(import, product));
    if (!logged) {
        read_depfile(import, folder, product, unit);
        return;
    }
    EACH (file, logged->inputs) {
        if (!file->user)
            file->user = find_input(import, folder, file->path);
        vec_push(import->arena, &unit->inputs, file->user);
    }
}

static void find_inputs(Records *records, const CmakeTarget *target, Unit *unit)
{
    Import *import = records->import;
    const char *folder = import_work_folder(import, target);
    vec_push(import->arena, &unit->inputs, find_input(import, folder, unit->source));
    add_inputs_of(records, folder, unit->object, unit);
    // GCC does not list the headers that it takes from a precompiled one.
    if (unit->precompiled)
        add_inputs_of(records, folder, text_concat(import->arena, unit->precompiled, ".gch"), unit);
}

static bool is_stale(const Records *records, const Unit *unit, int64_t flags_written)
{
    int64_t built = file_stamp(unit->object).modified;
    EACH (input, unit->inputs)
        if (input->is_gone || input->modified > built)
            return true;
    return flags_written > built ||
           map_get(&records->changed_commands, import_build_path(records->import, unit->object));
}

// Make keeps a target's flags in a file, and on some platforms its include path in another.
static int64_t time_of_flags(Arena *arena, const char *folder, const CmakeGroup *group)
{
    const char *includes = text_format(arena, "%s/includes_%s.rsp", folder, group->language);
    int64_t flags = file_stamp(path_join(arena, folder, "flags.make")).modified;
    int64_t path = file_stamp(includes).modified;
    return flags > path ? flags : path;
}

static void judge_units(Records *records, const Imported *imported)
{
    Import *import = records->import;
    const CmakeTarget *target = imported->declared;
    const char *folder = codemodel_object_folder(import->arena, &import->codemodel, target);
    const CmakeGroup *group = NULL;
    int64_t flags_written = 0;
    EACH (unit, imported->units) {
        if (unit->state == UNIT_UNBUILT || !path_below(folder, unit->object))
            continue;
        if (unit->group && unit->group != group) {
            group = unit->group;
            flags_written = time_of_flags(import->arena, folder, group);
        }
        find_inputs(records, target, unit);
        if (is_stale(records, unit, flags_written))
            unit->state = UNIT_STALE;
    }
}

// Where the project's own headers lie: with its sources, even those from elsewhere.
static Strings own_folders(const Import *import, const Imported *target)
{
    Arena *arena = import->arena;
    Strings folders = {0};
    vec_push(arena, &folders, import->source_dir);
    vec_push(arena, &folders, import->codemodel.build_dir);
    EACH (unit, target->units) {
        if (!unit->group || import_owns(import, unit->source))
            continue;
        vec_push(arena, &folders, path_folder(arena, unit->source));
        vec_append(arena, &folders, unit->group->include_dirs);
    }
    strings_sort_unique(&folders);
    return folders;
}

static void list_included(Import *import, Imported *target)
{
    Strings folders = own_folders(import, target);
    size_t mark = target->declared->index + 1;
    EACH (unit, target->units) {
        EACH (input, unit->inputs) {
            if (input->seen_by != mark && import_lies_in(folders, input->path)) {
                vec_push(import->arena, &target->included, input);
                map_add(import->arena, &target->includes, input->path);
            }
            input->seen_by = mark;
        }
    }
}

static void read_ninja_logs(Records *records)
{
    Import *import = records->import;
    const char *folder = import->tree.folder, *configuration = import->codemodel.configuration;
    const char *manifest = *configuration
                               ? text_format(import->arena, "build-%s.ninja", configuration)
                               : "build.ninja";
    const char *ninja = tree_variable(&import->tree, "CMAKE_MAKE_PROGRAM");
    records->dependencies = ninja_read_dependencies(import->arena, folder);
    records->changed_commands =
        ninja_changed_commands(import->arena, ninja, folder, manifest, import->diags);
}

void import_freshness(Import *import)
{
    Records records = {.import = import};
    if (import->tree.uses_ninja)
        read_ninja_logs(&records);
    EACH (target, import->codemodel.targets)
        judge_units(&records, &import->targets[target->index]);
    EACH (target, import->codemodel.targets)
        list_included(import, &import->targets[target->index]);
}
