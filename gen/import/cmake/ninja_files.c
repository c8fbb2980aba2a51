// CMake gives each target rules of its own, whose names say what they do:
//
//     rule C_SHARED_LIBRARY_LINKER__geo_Debug
//       command = $PRE_LINK && /usr/bin/cc -shared -o $TARGET_FILE $in $LINK_LIBRARIES
//     build libgeo.so: C_SHARED_LIBRARY_LINKER__geo_Debug CMakeFiles/geo.dir/a.c.o || libbase.so
//       OBJECT_DIR = CMakeFiles/geo.dir
//
// None of Ninja's tools lists an edge's rule and variables, so the files are read here.
#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "import/cmake/generated.h"

typedef struct {
    Generated *generated;
    Diags *diags;
    Arena *scratch;
    Map rules;     // a name -> Map: its variables
    Map variables; // those outside any rule or edge
    Map files;     // a set: those that have been read
} NinjaReader;

typedef struct {
    const char *rule;
    Strings outputs, inputs;
    Strings prerequisites; // its implicit and order-only inputs
    Map variables;
} BuildStatement;

// `$in` and `$out` come out empty. `local` may be NULL.
static void expand(const NinjaReader *reader, const Map *local, const char *text, Buffer *out)
{
    for (const char *dollar; (dollar = strchr(text, '$')) && dollar[1];) {
        buffer_add_bytes(out, text, (size_t)(dollar - text));
        bool is_braced = dollar[1] == '{';
        const char *name = dollar + 1 + is_braced, *end = name;
        while (text_is_word_character(*end))
            end++;
        const char *key = text_slice(reader->scratch, name, (size_t)(end - name));
        const char *own = local ? map_get(local, key) : NULL;
        if (!*key && *end)
            buffer_add_char(out, *end++);
        else if (own)
            expand(reader, NULL, own, out);
        else if (map_get(&reader->variables, key))
            buffer_add(out, map_get(&reader->variables, key));
        text = end + (is_braced && *end);
    }
    buffer_add(out, text);
}

static const char *evaluate(const NinjaReader *reader, Arena *arena, const Map *local,
                            const char *text)
{
    Buffer out = {.arena = arena};
    expand(reader, local, text, &out);
    return buffer_text(&out);
}

static BuildStatement read_edge(const NinjaReader *reader, const char *line)
{
    Arena *arena = reader->generated->arena;
    BuildStatement edge = {0};
    Strings *list = &edge.outputs;
    for (const char *end; *(line += strspn(line, " ")); line = end) {
        for (end = line; *end && *end != ' ' && *end != ':'; end++)
            end += *end == '$' && end[1];
        const char *word = text_slice(reader->scratch, line, (size_t)(end - line));
        if (*line == ':')
            list = NULL, end++;
        else if (!list)
            edge.rule = word, list = &edge.inputs;
        else if (*word == '|')
            list = edge.rule ? &edge.prerequisites : list;
        else
            vec_push(arena, list,
                     path_join(arena, reader->generated->tree->home,
                               evaluate(reader, reader->scratch, NULL, word)));
    }
    return edge;
}

// The rule's command, with its response file in place, and without the user's own steps.
static const char *command_of(const NinjaReader *reader, BuildStatement *edge, const Map *rule)
{
    Arena *scratch = reader->scratch;
    const char *command = map_get(rule, "command"), *held = map_get(rule, "rspfile_content");
    Strings mentions = STRINGS("@$RSP_FILE", "--options-file $RSP_FILE");
    EACH (mention, mentions)
        command = held ? text_replace(scratch, command, mention, held) : command;
    map_put(scratch, &edge->variables, "PRE_LINK", ":");
    map_put(scratch, &edge->variables, "POST_BUILD", ":");
    return evaluate(reader, reader->generated->arena, &edge->variables, command);
}

// NULL for an edge of no target, or of another configuration.
static CmakeTarget *target_of(const NinjaReader *reader, const BuildStatement *edge)
{
    Generated *generated = reader->generated;
    Strings words = {0};
    shell_split(reader->scratch, evaluate(reader, reader->scratch, &edge->variables, "$OBJECT_DIR"),
                &words);
    if (!words.count)
        return NULL;
    const char *folder = path_join(generated->arena, generated->tree->home, words.items[0]);
    if (!generated->configuration)
        return generated_target(generated, folder);
    return text_equal(path_base(folder), generated->configuration)
               ? generated_target(generated, path_folder(generated->arena, folder))
               : NULL;
}

static void take_step(const NinjaReader *reader, BuildStatement *edge, const Map *rule,
                      CmakeTarget *target)
{
    static const char *const linkers[] = {[KIND_SHARED] = "_SHARED_LIBRARY_LINKER__",
                                          [KIND_STATIC] = "_STATIC_LIBRARY_LINKER__",
                                          [KIND_MODULE] = "_MODULE_LIBRARY_LINKER__",
                                          [KIND_EXECUTABLE] = "_EXECUTABLE_LINKER__"};
    Arena *arena = reader->generated->arena;
    const char *compiler = strstr(edge->rule, "_COMPILER__");
    if (compiler && edge->inputs.count)
        vec_push(arena, &target->compiles,
                 (CmakeCompile){edge->inputs.items[0], edge->outputs.items[0],
                                text_slice(arena, edge->rule, (size_t)(compiler - edge->rule)),
                                command_of(reader, edge, rule)});
    // A second link is for installing.
    for (Kind kind = 0; kind < COUNT_OF(linkers) && !target->file; kind++) {
        if (!linkers[kind] || !strstr(edge->rule, linkers[kind]))
            continue;
        target->file = edge->outputs.items[0];
        target->kind = kind;
        target->objects = edge->inputs;
        target->script = command_of(reader, edge, rule);
        target->prerequisites = edge->prerequisites;
        EACH (output, edge->outputs)
            map_put(arena, &reader->generated->targets_by_path, output, target);
    }
}

static bool take_edge(const NinjaReader *reader, BuildStatement *edge, Place place)
{
    Generated *generated = reader->generated;
    if (text_equal(edge->rule, "phony"))
        return true;
    const Map *rule = edge->rule ? map_get(&reader->rules, edge->rule) : NULL;
    if (!rule || !map_get(rule, "command") || !edge->outputs.count)
        return diag_error(reader->diags, place, "this step lacks its rule or its output");
    CmakeTarget *target = target_of(reader, edge);
    if (target) {
        take_step(reader, edge, rule, target);
    } else if (text_equal(edge->rule, "RERUN_CMAKE")) {
        generated->inputs = edge->prerequisites;
        vec_append(generated->arena, &generated->inputs, edge->inputs);
    } else if (text_equal(edge->rule, "CUSTOM_COMMAND")) {
        EACH (output, edge->outputs)
            map_add(generated->arena, &generated->made, output);
    } else if (text_starts(edge->rule, "CMAKE_SYMLINK_") && edge->inputs.count &&
               (target = map_get(&generated->targets_by_path, edge->inputs.items[0]))) {
        target->file = vec_last(edge->outputs); // the name without a version
        map_put(generated->arena, &generated->targets_by_path, target->file, target);
    }
    return true;
}

static void bind(const NinjaReader *reader, Map *variables, const char *line)
{
    const char *name = line + strspn(line, " "), *value = strchr(name, '=');
    if (value)
        map_put(reader->scratch, variables, text_until(reader->scratch, name, " ="),
                (void *)(value + 1 + strspn(value + 1, " ")));
}

static bool read_file(NinjaReader *reader, const char *name)
{
    Arena *scratch = reader->scratch;
    const char *path = path_join(reader->generated->arena, reader->generated->tree->home, name);
    if (!map_add(scratch, &reader->files, path))
        return true;
    const char *text = file_read(scratch, path, NULL, reader->diags), *rest;
    Strings lines = text_lines(scratch, text ? text : "");
    bool is_sound = text != NULL;
    for (size_t i = 0; is_sound && i < lines.count;) {
        const char *line = lines.items[i++];
        Place place = {path, (unsigned)i};
        Map variables = {0};
        for (; i < lines.count && lines.items[i][0] == ' '; i++)
            bind(reader, &variables, lines.items[i]);
        if ((rest = text_after(line, "include "))) {
            is_sound = read_file(reader, evaluate(reader, scratch, NULL, rest));
        } else if ((rest = text_after(line, "rule "))) {
            Map *rule = NEW(scratch, Map);
            *rule = variables;
            map_put(scratch, &reader->rules, rest, rule);
        } else if ((rest = text_after(line, "build "))) {
            BuildStatement edge = read_edge(reader, rest);
            edge.variables = variables;
            is_sound = take_edge(reader, &edge, place);
        } else if (*line != '#') {
            bind(reader, &reader->variables, line);
        }
    }
    return is_sound;
}

bool generated_read_ninja(Generated *generated, Diags *diags)
{
    Arena *arena = generated->arena, scratch = {0};
    generated->manifest = generated->configuration
                              ? text_format(arena, "build-%s.ninja", generated->configuration)
                              : "build.ninja";
    generated->written =
        file_stamp(path_join(arena, generated->tree->home, generated->manifest)).modified;
    bool is_read =
        read_file(&(NinjaReader){generated, diags, .scratch = &scratch}, generated->manifest);
    arena_free(&scratch);
    return is_read;
}
