// Each archive and link command makes an image, with a name, a kind and a link line.
#include <ctype.h>

#include "base/file.h"
#include "base/path.h"
#include "import/commands/assembly.h"

// Only a driver can be asked what a link takes, so a linker's own command is put as one's.
static Strings driver_command(Arena *arena, const Action *action)
{
    const char *name = path_base(action->tool), *suffix = strstr(name, "-ld");
    Strings command = {0};
    if (action->is_bare_linker) {
        vec_push(arena, &command,
                 suffix ? text_format(arena, "%.*s-gcc", (int)(suffix - name), name) : "cc");
        vec_push(arena, &command, "-nostdlib");
    } else {
        vec_push(arena, &command, action->tool);
    }
    EACH (word, action->arguments) {
        if (action->is_bare_linker && !text_equal(word, "-shared"))
            vec_push(arena, &command, "-Xlinker");
        vec_push(arena, &command, word);
    }
    return command;
}

// A module is known by its name, or by the generator's word.
static Kind find_kind(const Assembly *assembly, const LinkedFile *product)
{
    const char *output = product->action->output;
    const Declared *declared = map_get(&assembly->project->declared, output);
    if (!product->line.policy.is_shared)
        return KIND_EXECUTABLE;
    if (declared)
        return declared->is_module ? KIND_MODULE : KIND_SHARED;
    bool is_plain = text_ends(output, ".so") && !text_starts(path_base(output), "lib");
    bool is_linked = is_plain && vec_any(assembly->project->actions, other,
                                         strings_contain(other.inputs, output));
    return is_plain && !is_linked ? KIND_MODULE : KIND_SHARED;
}

static void note_action(Assembly *assembly, Action *action)
{
    Arena *arena = assembly->build->arena;
    if (action->kind < ACTION_ARCHIVE) {
        map_put(arena, &assembly->makers, action->output, action);
        return;
    }
    LinkedFile *product = map_get(&assembly->by_output, action->output);
    if (!product) {
        vec_push(arena, &assembly->products, product = NEW(arena, LinkedFile));
        map_put(arena, &assembly->by_output, action->output, product);
    }
    Strings members = product->members;
    *product = (LinkedFile){.action = action, .kind = KIND_STATIC};
    if (action->kind == ACTION_ARCHIVE) {
        product->members = members;
        vec_append(arena, &product->members, action->inputs);
        return;
    }
    product->line = link_line_parse(arena, driver_command(arena, action), action->folder);
    product->kind = find_kind(assembly, product);
}

// The file without its version: libx.so for libx.so.1.2, and libx.dylib for libx.1.dylib.
static const char *unversioned(Arena *arena, const char *path)
{
    const char *ending = text_ends(path, ".dylib") ? ".dylib" : "";
    char *stem = text_slice(arena, path, strlen(path) - strlen(ending));
    for (const char *last; *(last = path_extension(stem)) && isdigit((unsigned char)last[1]);)
        stem[last - stem] = '\0';
    return *ending || text_ends(stem, ".so") ? text_concat(arena, stem, ending) : path;
}

static const char *plain_name(const Assembly *assembly, const LinkedFile *product)
{
    Arena *arena = assembly->build->arena;
    const Declared *declared = map_get(&assembly->project->declared, product->action->output);
    if (declared)
        return declared->name;
    const char *name = path_base(unversioned(arena, product->action->output));
    size_t length = strlen(name);
    if (product->kind != KIND_EXECUTABLE || text_ends(name, ".exe"))
        length -= strlen(path_extension(name));
    size_t prefix =
        product->kind != KIND_EXECUTABLE && text_starts(name, "lib") && length > 3 ? 3 : 0;
    return text_slice(arena, name + prefix, length - prefix);
}

// Where two have one name, the later goes by its kind too, and then by its whole path.
static const char *choose_name(Assembly *assembly, const LinkedFile *product)
{
    Arena *arena = assembly->build->arena;
    const char *name = plain_name(assembly, product);
    const char *file = build_product_path(assembly->build, product->action->output);
    const char *kind = product->kind == KIND_STATIC       ? "_static"
                       : product->kind == KIND_EXECUTABLE ? "_exe"
                                                          : "";
    Strings choices =
        STRINGS(name, text_concat(arena, name, kind), text_restrict(arena, file, "-"));
    EACH (choice, choices)
        if (map_add(arena, &assembly->names, choice))
            return choice;
    return file;
}

// False if nothing of the product has been built.
static bool find_platform(const Assembly *assembly, const LinkedFile *product, Platform *platform)
{
    Arena *arena = assembly->build->arena;
    EACH (input, product->action->inputs) {
        const Action *maker = map_get(&assembly->makers, input);
        if (maker && project_platform(arena, maker, platform))
            return true;
    }
    return project_platform(arena, product->action, platform);
}

// A cross build may also make tools for this machine. The first library decides which is meant.
static bool is_for_platform(Assembly *assembly, const LinkedFile *product)
{
    Platform own, *chosen = &assembly->build->model->platform;
    bool is_known = find_platform(assembly, product, &own);
    if (!assembly->knows_platform)
        *chosen = own;
    assembly->knows_platform |= is_known;
    if (!is_known || (own.format == chosen->format && text_equal(own.arch, chosen->arch)))
        return true;
    vec_push(assembly->build->arena, &assembly->foreign, product->action->output);
    EACH (input, product->action->inputs) {
        const Action *maker = map_get(&assembly->makers, input);
        if (maker && maker->sources.count)
            map_add(assembly->build->arena, &assembly->sources, maker->sources.items->path);
    }
    return false;
}

// A recorded build may have deleted an object once it had no more use for it.
static void note_lost_objects(const Assembly *assembly, const LinkedFile *product)
{
    if (!assembly->build->ninja && file_exists(product->action->output))
        EACH (unit, product->added->units)
            unit->was_not_kept = true;
}

static void add_image(Assembly *assembly, LinkedFile *product)
{
    Build *build = assembly->build;
    Arena *arena = build->arena;
    const Action *action = product->action;
    Strings files = {0};
    vec_push(arena, &files, action->output);
    const char *plain = unversioned(arena, action->output);
    if (!map_get(&assembly->by_output, plain))
        vec_push(arena, &files, plain);
    EACH (argument, product->line.arguments) // an import library
        if (argument.kind == ARGUMENT_DESCRIPTION &&
            (text_ends(argument.value, ".dll.a") || text_ends(argument.value, ".lib")))
            vec_push(arena, &files, path_join(arena, action->folder, argument.value));

    const Image *namesake = model_find_image(build->model, plain_name(assembly, product));
    product->is_spare = product->kind == KIND_STATIC && namesake && namesake->kind == KIND_SHARED;
    Place place = IN_FILE(project_declaring_file(assembly->project, action));
    product->added =
        build_add_image(build, choose_name(assembly, product), product->kind, place, files);
    product->added->image->link_folder = action->folder;
}

static void fill_link(Assembly *assembly, const LinkedFile *product)
{
    Strings arguments = {0};
    EACH (argument, product->line.arguments) {
        if (argument.kind == ARGUMENT_LANGUAGE) // it would make sources of the objects after it
            continue;
        const char *word = argument.words.items[0];
        bool is_operand = argument.kind == ARGUMENT_OTHER && *word != '-';
        argument.value = is_operand ? word : argument.value;
        Strings words = {0};
        if (is_operand || argument.kind == ARGUMENT_FILE)
            words = objects_of_input(assembly, product, argument);
        vec_append(assembly->build->arena, &arguments, words.count ? words : argument.words);
    }
    build_link(assembly->build, product->added, STRINGS(product->line.program), arguments);
}

// A recording misses what was up to date when it began, and the links that a failure kept back.
static void note_gaps(Assembly *assembly)
{
    Build *build = assembly->build;
    Strings unlinked = {0};
    EACH (action, assembly->project->actions)
        if (action.kind == ACTION_COMPILE &&
            !map_get(&assembly->sources, action.sources.items->path))
            vec_push(build->arena, &unlinked, action.sources.items->path);
    project_skip(build, "no recorded command links the objects of", unlinked);
    project_skip(build, "no recorded command compiles", assembly->untraced);
}

void project_add_images(CommandProject *project)
{
    Build *build = project->build;
    Assembly assembly = {.project = project, .build = build};
    EACH_REF (action, project->actions)
        note_action(&assembly, action);
    // The order in which they get the first choice of names.
    static const Kind kinds[] = {KIND_SHARED, KIND_MODULE, KIND_STATIC, KIND_EXECUTABLE};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        EACH (product, assembly.products)
            if (product->kind == kinds[i] && is_for_platform(&assembly, product))
                add_image(&assembly, product);
    vec_filter(&assembly.products, product, product->added != NULL);
    project_skip(build, "another platform's files were not read:", assembly.foreign);
    EACH (product, assembly.products)
        if (product->kind != KIND_STATIC)
            fill_link(&assembly, product);

    // A spare archive, such as a shared library's static twin, counts only if something links it.
    bool *wanted = NEW_ARRAY(build->arena, bool, build->images.count);
    EACH (image, build->model->images)
        EACH (link, image->links)
            wanted[link.image->index] = true;
    EACH (product, assembly.products) {
        bool is_wanted = wanted[product->added->image->index] |= !product->is_spare;
        Strings objects = is_wanted ? objects_of_archive(&assembly, product) : (Strings){0};
        EACH (object, objects)
            build_take_object(build, product->added, object);
        note_lost_objects(&assembly, product);
    }
    build_order_images(build, wanted);
    if (!build->ninja)
        note_gaps(&assembly);
}
