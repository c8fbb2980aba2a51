// Each target's folder has a build.make, with one prerequisite to a line:
//
//     src/CMakeFiles/geo.dir/a.c.o: src/CMakeFiles/geo.dir/flags.make
//     src/CMakeFiles/geo.dir/a.c.o: /geo/src/a.c
//             cd /out/src && /usr/bin/cc $(C_DEFINES) $(C_FLAGS) -o CMakeFiles/geo.dir/a.c.o ...
//     geo_OBJECTS = "CMakeFiles/geo.dir/a.c.o"
//     src/CMakeFiles/geo.dir/build: src/libgeo.so
//
// The variables are in flags.make, the link is in link.txt, and the order of targets in Makefile2.
#include "base/buffer.h"
#include "base/file.h"
#include "base/path.h"
#include "import/cmake/generated.h"
#include "import/cmake/script.h"

typedef struct {
    Generated *generated;
    Arena *scratch;
    CmakeTarget *target;
    Map variables;
    const char *output, *source; // of the rule that is being read
} MakefileReader;

static const char *expand(const MakefileReader *reader, Arena *arena, const char *text)
{
    Buffer out = {.arena = arena};
    for (const char *dollar; (dollar = strchr(text, '$')) && dollar[1];) {
        buffer_add_bytes(&out, text, (size_t)(dollar - text));
        size_t length = dollar[1] == '(' ? strcspn(dollar + 2, ")") : 0;
        const char *value =
            length ? map_get(&reader->variables, text_slice(reader->scratch, dollar + 2, length))
                   : "$";
        buffer_add(&out, value ? value : "");
        text = dollar + 2 + length + (length && dollar[2 + length]);
    }
    buffer_add(&out, text);
    return buffer_text(&out);
}

static const char *read_path(const MakefileReader *reader, const char *text, size_t length)
{
    const char *path = expand(reader, reader->scratch, text_slice(reader->scratch, text, length));
    return path_join(reader->generated->arena, reader->generated->tree->home,
                     text_replace(reader->scratch, path, "\\", ""));
}

static void read_variable(MakefileReader *reader, const char *name, const char *value)
{
    Arena *arena = reader->generated->arena, *scratch = reader->scratch;
    if (map_get(&reader->variables, name)) // a device link lists the objects too
        return;
    value = expand(reader, scratch, text_replace(scratch, value, "\\#", "#"));
    map_put(scratch, &reader->variables, name, (void *)value);
    Strings objects = text_ends(name, "_OBJECTS") ? text_split(scratch, value, "\"") : (Strings){0};
    EACH (object, objects)
        if (object[strspn(object, " ")])
            vec_push(arena, &reader->target->objects,
                     path_join(arena, reader->target->build_dir, object));
}

static void read_rule(MakefileReader *reader, const char *line, const char *colon)
{
    Generated *generated = reader->generated;
    const char *output = read_path(reader, line, (size_t)(colon - line));
    const char *input = colon[1] ? read_path(reader, colon + 2, strlen(colon + 2)) : NULL;
    if (!text_equal(output, reader->output))
        reader->source = NULL;
    reader->output = output;
    if (!input)
        return;
    if (!reader->source && !text_ends(input, "/flags.make") && !text_ends(input, ".rsp"))
        reader->source = input;
    CmakeTarget *target =
        map_get(&generated->targets_by_path, path_folder(reader->scratch, output));
    if (target && text_ends(output, "/build") && target->script)
        target->file = input;
    else if (target && text_ends(output, "/all") && text_ends(input, "/all"))
        vec_push(generated->arena, &target->prerequisites, path_folder(generated->arena, input));
}

static void read_recipe(MakefileReader *reader, const char *recipe)
{
    Arena *arena = reader->generated->arena;
    const char *flags = strstr(recipe, "_FLAGS)"), *language = flags;
    while (language && language > recipe && language[-1] != '(')
        language--;
    if (!flags)
        map_add(arena, &reader->generated->made, reader->output);
    else if (reader->source && !text_equal(reader->source, reader->output) &&
             !text_ends(reader->source, "/cmake_force"))
        vec_push(arena, &reader->target->compiles,
                 (CmakeCompile){reader->source, reader->output,
                                text_slice(arena, language, (size_t)(flags - language)),
                                expand(reader, arena, recipe)});
}

static void read_lines(MakefileReader *reader, const char *text)
{
    Strings lines = text_lines(reader->scratch, text_replace(reader->scratch, text, "\\\n", " "));
    EACH (line, lines) {
        const char *space = strchr(line, ' '), *colon = strstr(line, ": ");
        if (*line == '\t' && reader->output)
            read_recipe(reader, line + 1);
        else if (*line != '#' && space && space[1] == '=' && space[-1] != '\\')
            read_variable(reader, text_slice(reader->scratch, line, (size_t)(space - line)),
                          space + 2);
        else if (*line != '#' && (colon || text_ends(line, ":")))
            read_rule(reader, line, colon ? colon : strrchr(line, ':'));
    }
}

// Only the link's own message counts: a user's comment may name any kind. It can be turned off.
static Kind find_kind(Arena *arena, const char *makefile, const char *link)
{
    if (strstr(makefile, "/cmake_clean_target.cmake"))
        return KIND_STATIC;
    Strings shared = STRINGS(" -shared ", " /dll ", " -dynamiclib ", " -bundle ");
    Strings named = STRINGS("-soname", "implib", "-dynamiclib");
    const char *rule = strstr(makefile, "/link.txt\n\t");
    const char *message =
        rule ? strstr(text_until(arena, strchr(rule, '\t'), "\n"), "\"Linking ") : NULL;
    if (message && strstr(message, " shared module "))
        return KIND_MODULE;
    if (message && strstr(message, " shared library "))
        return KIND_SHARED;
    if (!vec_any(shared, flag, strstr(link, flag) != NULL))
        return KIND_EXECUTABLE;
    return vec_any(named, flag, strstr(link, flag) != NULL) ? KIND_SHARED : KIND_MODULE;
}

// The likes of `install` have a folder in the list, and nothing in it.
static bool read_target(MakefileReader *reader, Diags *diags)
{
    Arena *arena = reader->generated->arena, *scratch = reader->scratch;
    CmakeTarget *target = reader->target;
    const char *path = path_join(arena, target->folder, "build.make");
    if (!file_is_folder(target->folder))
        return true;
    const char *text = file_read(scratch, path, NULL, diags), *flags = "";
    if (text && strstr(text, "/flags.make\n"))
        flags = file_read(scratch, path_join(arena, target->folder, "flags.make"), NULL, diags);
    if (!text || !flags)
        return false;
    if (!strstr(text, "/depend\n"))
        return diag_error(diags, IN_FILE(path), "this file is cut short");
    if (strstr(text, "/link.txt\n")) {
        target->script =
            file_read(arena, path_join(arena, target->folder, "link.txt"), NULL, diags);
        if (!target->script)
            return false;
        target->kind = find_kind(scratch, text, target->script);
    }
    read_lines(reader, flags);
    read_lines(reader, text);
    return true;
}

static bool read_targets(Generated *generated, Arena *scratch, Diags *diags)
{
    Arena *arena = generated->arena;
    const char *files = path_join(arena, generated->tree->home, "CMakeFiles");
    const char *list =
        file_read(arena, path_join(arena, files, "TargetDirectories.txt"), NULL, diags);
    const char *order =
        list ? file_read(scratch, path_join(arena, files, "Makefile2"), NULL, diags) : NULL;
    if (!order)
        return false;
    Strings folders = text_split(arena, list, "\r\n");
    EACH (folder, folders) {
        MakefileReader reader = {generated, scratch, .target = generated_target(generated, folder)};
        if (reader.target && !read_target(&reader, diags))
            return false;
    }
    read_lines(&(MakefileReader){generated, scratch, .target = &(CmakeTarget){0}}, order);
    return true;
}

bool generated_read_makefiles(Generated *generated, Diags *diags)
{
    Arena *arena = generated->arena, scratch = {0};
    const char *home = generated->tree->home;
    const char *listing = path_join(arena, home, "CMakeFiles/Makefile.cmake");
    Strings inputs = script_values(script_read(&scratch, listing), "CMAKE_MAKEFILE_DEPENDS");
    EACH (input, inputs)
        vec_push(arena, &generated->inputs, path_join(arena, home, input));
    generated->written = file_stamp(listing).modified;
    bool is_read = read_targets(generated, &scratch, diags);
    arena_free(&scratch);
    return is_read;
}
