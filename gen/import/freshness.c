// An object is stale when the build tool would make it again: its source or a header is newer or
// gone, or its flags have changed.
#include "base/depfile.h"
#include "base/file.h"
#include "base/path.h"
#include "import/build.h"
#include "import/ninja.h"

typedef struct {
    Build *build;
    Map inputs;       // a path, in any absolute spelling -> BuildInput
    Map dependencies; // from Ninja: an output -> Strings
} InputIndex;

static BuildInput *find_input(InputIndex *index, const char *folder, const char *spelling)
{
    BuildInput *input = path_is_absolute(spelling) ? map_get(&index->inputs, spelling) : NULL;
    if (input)
        return input;
    Arena *arena = index->build->arena;
    // `..` may follow a symbolic link, so the file is found by its own spelling.
    if (!path_is_absolute(spelling))
        return find_input(index, folder, text_format(arena, "%s/%s", folder, spelling));
    const char *path = build_resolve(index->build, path_join(arena, folder, spelling));
    input = map_get(&index->inputs, path);
    if (!input) {
        input = NEW(arena, BuildInput);
        *input = (BuildInput){.path = path, .modified = file_stamp(spelling).modified};
        input->is_gone = !input->modified && !file_exists(spelling);
        map_put(arena, &index->inputs, path, input);
    }
    map_put(arena, &index->inputs, text_copy(arena, spelling), input);
    return input;
}

// Ninja deletes a depfile once it has read it. It misses CMake's if the path has a space.
static void add_inputs_of(InputIndex *index, const char *product, const char *listing,
                          CompileStep *unit)
{
    Build *build = index->build;
    Arena scratch = {0};
    const Strings *logged = map_get(&index->dependencies, build_product_path(build, product));
    logged = logged && logged->count ? logged : NULL;
    listing = listing ? listing : text_concat(&scratch, product, ".d");
    const char *depfile = logged ? NULL : file_read(&scratch, listing, NULL, NULL);
    Strings names = logged ? *logged : depfile_parse(&scratch, depfile ? depfile : "");
    EACH (name, names)
        vec_push(build->arena, &unit->inputs, find_input(index, unit->folder, name));
    arena_free(&scratch);
}

static void judge_by_times(InputIndex *index, CompileStep *unit)
{
    Arena *arena = index->build->arena;
    vec_push(arena, &unit->inputs, find_input(index, unit->folder, unit->source.path));
    add_inputs_of(index, unit->source.object, unit->depfile, unit);
    // A compiler may not list the headers that it takes from a precompiled one.
    if (unit->precompiled)
        add_inputs_of(index, unit->precompiled, NULL, unit);

    int64_t built = file_stamp(unit->source.object).modified;
    if (unit->flags_written > built)
        unit->state = STEP_STALE;
    EACH (input, unit->inputs)
        if (input->is_gone || input->modified > built)
            unit->state = STEP_STALE;
}

// Ninja does not compare an object's command if it would first make its precompiled header again.
static void judge_by_commands(const Build *build, const Ninja *ninja, CompileSteps units)
{
    Arena *arena = ninja->arena;
    Strings objects = {0};
    EACH (unit, units)
        vec_push(arena, &objects, build_product_path(build, unit->source.object));
    Map changed = ninja_changed_commands(ninja, objects, build->diags);
    EACH (unit, units) {
        if (map_get(&changed, build_product_path(build, unit->source.object)))
            unit->state = STEP_STALE;
        if (unit->precompiled && map_get(&changed, build_product_path(build, unit->precompiled)))
            unit->state = STEP_STALE;
    }
}

void build_judge_freshness(Build *build)
{
    Arena scratch = {0};
    InputIndex index = {.build = build};
    Ninja ninja = {&scratch, build->ninja, build->model->build_dir, build->ninja_manifest};
    if (build->ninja)
        index.dependencies = ninja_dependencies(&ninja, NULL, build->diags);
    CompileSteps fresh = {0};
    EACH (unit, build->units) {
        if (!unit->folder || unit->state == STEP_UNBUILT)
            continue;
        judge_by_times(&index, unit);
        if (unit->state == STEP_FRESH)
            vec_push(&scratch, &fresh, unit);
    }
    if (build->ninja && fresh.count)
        judge_by_commands(build, &ninja, fresh);
    arena_free(&scratch);
}
