// Tracing a link's inputs back to their compile commands, through partial links, archives and
// libtool's copies. Objects that nothing links are never looked at.
#include "base/file.h"
#include "base/path.h"
#include "import/commands/assembly.h"
#include "import/commands/history.h"
#include "model/compile_line.h"
#include "source/dialect.h"

static const Compile *find_compile(Assembly *assembly, const Action *action, Language language)
{
    Arena *arena = assembly->build->arena;
    if (language == LANGUAGE_COUNT)
        return NULL;
    const char *key = text_format(arena, "%u\n%s\n%s\n%s", language, action->folder, action->tool,
                                  strings_join(arena, action->flags, "\n"));
    void **slot = map_slot(arena, &assembly->compiles, key);
    if (!*slot) {
        Strings compiler = {0};
        bool is_relative = strchr(action->tool, '/') != NULL;
        vec_push(arena, &compiler,
                 is_relative ? path_join(arena, action->folder, action->tool) : action->tool);
        *slot = (void *)build_add_compile(assembly->build, language, compiler, action->flags,
                                          action->folder);
    }
    return *slot;
}

// GCC takes X.gch for `-include X`, from wherever it would find X.
static const char *find_precompiled(Arena *arena, const Compile *compile)
{
    if (!compile)
        return NULL;
    CompileArguments arguments = compile_arguments(arena, compile, COMPILE_FOR_COMPILER);
    EACH_REF (argument, arguments) {
        if (argument->role != COMPILE_FORCED)
            continue;
        Strings folders = dialect_read(arena, compile).folders;
        vec_push(arena, &folders, compile->folder);
        EACH (folder, folders) {
            const char *path =
                text_concat(arena, path_join(arena, folder, argument->value), ".gch");
            if (file_exists(path))
                return path;
        }
    }
    return NULL;
}

static void add_unit(Assembly *assembly, const Action *action, ActionSource source,
                     const char *object)
{
    Build *build = assembly->build;
    CompileStep unit = {.source = {.path = source.path, .object = object},
                        .folder = action->folder,
                        .depfile = action->depfile,
                        .was_not_kept = action->kind != ACTION_COMPILE ||
                                        object != history_original_name(build->arena, object)};
    unit.source.compile = find_compile(assembly, action, source.language);
    unit.precompiled = find_precompiled(build->arena, unit.source.compile);
    unit.source.generated = !path_below(build->build_dir, build->source_dir) &&
                            path_below(build->build_dir, source.path);
    map_add(build->arena, &assembly->sources, source.path);
    build_add_unit(build, unit);
}

// libtool unpacks an archive into NAME.lax/libinner.a/ to put it in another, and then deletes that.
static const char *before_unpacking(const Assembly *assembly, const char *object)
{
    const char *folder = path_base(path_folder(assembly->build->arena, object));
    if (!text_ends(folder, ".a"))
        return object;
    EACH (product, assembly->products) {
        if (!text_equal(path_base(product->action->output), folder))
            continue;
        EACH (member, product->members) {
            if (text_equal(path_base(member), path_base(object)) && member != object) {
                product->is_spare = true;
                return member;
            }
        }
    }
    return object;
}

// The action that made what is in the object, even if that was then moved.
static const Action *find_maker(const Assembly *assembly, const char *object)
{
    const Action *maker = map_get(&assembly->makers, object);
    if (!maker || maker->kind != ACTION_COMBINE || maker->inputs.count != 1)
        return maker;
    const Action *first = map_get(&assembly->makers, *maker->inputs.items);
    bool is_moved = first && first->kind == ACTION_COMPILE && !file_exists(first->output);
    return is_moved || !first ? first : maker;
}

// Appends the units that the object stands for: its own, or those that were combined into it.
static void trace_object(Assembly *assembly, const char *object, Strings *objects, unsigned depth)
{
    enum { DEEPEST = 16 };
    Build *build = assembly->build;
    const char *original = before_unpacking(assembly, object);
    const Action *maker = find_maker(assembly, object);
    if (depth < DEEPEST && original != object) {
        trace_object(assembly, original, objects, depth + 1);
        return;
    }
    if (depth < DEEPEST && maker && maker->kind == ACTION_COMBINE && !maker->sources.count) {
        EACH (input, maker->inputs)
            trace_object(assembly, input, objects, depth + 1);
        return;
    }
    vec_push(build->arena, objects, object);
    if (map_get(&build->units_by_object, object))
        return;
    if (maker && maker->kind == ACTION_COMPILE) {
        add_unit(assembly, maker, maker->sources.items[0], object);
    } else if (build_owns(build, object)) {
        build_add_unit(build, (CompileStep){.source = {.path = object, .object = object}});
        vec_push(build->arena, &assembly->untraced, object);
    }
}

Strings objects_of_archive(Assembly *assembly, const LinkedFile *archive)
{
    Strings objects = {0};
    EACH (member, archive->members) {
        // A thin archive takes the members of another.
        const LinkedFile *inner = map_get(&assembly->by_output, member);
        Strings members = inner ? inner->members : STRINGS(member);
        EACH (object, members)
            trace_object(assembly, object, &objects, 0);
    }
    Map taken = {0};
    vec_filter(&objects, object, map_add(assembly->build->arena, &taken, object));
    return objects;
}

// Notes that the product's link has all of `objects` in the one input that it calls `name`.
static void name_objects(Assembly *assembly, const LinkedFile *product, Strings objects,
                         const char *name)
{
    EACH (object, objects)
        map_put(assembly->build->arena, &product->added->link_names, object, (void *)name);
}

static Strings trace_whole_archive(Assembly *assembly, const LinkedFile *product,
                                   LinkedFile *archive)
{
    Arena *arena = assembly->build->arena;
    const char *file = archive->action->output;
    archive->is_spare = true;
    EACH (member, archive->members) {
        Strings objects = {0};
        if (!map_get(&assembly->by_output, member))
            trace_object(assembly, member, &objects, 0);
        const char *name = history_original_name(arena, member);
        name = archive->action->is_thin ? path_relative(arena, path_folder(arena, file), name)
                                        : path_base(name);
        name_objects(assembly, product, objects,
                     text_format(arena, "%s(%s)", path_base(file), name));
    }
    return objects_of_archive(assembly, archive);
}

Strings objects_of_input(Assembly *assembly, const LinkedFile *product, LinkArgument input)
{
    Arena *arena = assembly->build->arena;
    const Action *action = product->action;
    const char *path = path_join(arena, action->folder, input.value);
    const char *name = path_relative(arena, action->folder, history_original_name(arena, path));
    Strings objects = {0};
    EACH (source, action->sources) {
        if (text_equal(source.path, path)) {
            vec_push(arena, &objects,
                     text_format(arena, "%s-%zu.o", action->output, assembly->build->units.count));
            add_unit(assembly, action, source, vec_last(objects));
            name_objects(assembly, product, objects, name);
            return objects;
        }
    }
    LinkedFile *archive = map_get(&assembly->by_output, path);
    if (archive && archive->kind == KIND_STATIC && input.mode.whole_archive &&
        product->kind != KIND_EXECUTABLE && !product->line.policy.excluded.count)
        return trace_whole_archive(assembly, product, archive);
    if (map_get(&assembly->makers, path) || action_is_object(path))
        trace_object(assembly, path, &objects, 0);
    name_objects(assembly, product, objects, name);
    return objects;
}
