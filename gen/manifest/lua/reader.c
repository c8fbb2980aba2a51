#include "manifest/lua/reader.h"

#include "base/path.h"
#include "manifest/layout.h"
#include "manifest/lua/table.h"
#include "manifest/lua/targets.h"
#include "model/language.h"

typedef struct {
    Interpreter *interpreter;
    lua_State *lua;
    Arena *arena;
    Spec *spec;
} ManifestReader;

static Product *add_product(ManifestReader *reader, const char *name, Generator *generator)
{
    Arena *arena = reader->arena;
    Spec *spec = reader->spec;
    Product *product = NEW(arena, Product);
    *product = (Product){.name = name,
                         .path = path_join(arena, table_text(reader->lua, "outdir"), name),
                         .place = table_place(reader->lua),
                         .generator = generator};
    const char *path = model_build_path(arena, spec->model, product->path);
    map_put(arena, &spec->products_by_path, path_shorten(spec->model->source_dir, path), product);
    vec_push(arena, &spec->products, product);
    return product;
}

static ConfiguredFile add_text_file(ManifestReader *reader, const char *path)
{
    ConfiguredFile file = {.path = path};
    lua_getfield(reader->lua, -1, "text");
    file.text = lua_tolstring(reader->lua, -1, &file.size);
    file.text = text_slice(reader->arena, file.text, file.size);
    vec_push(reader->arena, &reader->spec->configured_files, file);
    return file;
}

static void read_configured_file(ManifestReader *reader)
{
    Product *product = add_product(reader, table_text(reader->lua, "output"), NULL);
    const char *template = table_text(reader->lua, "template");
    ConfiguredFile file = add_text_file(reader, product->path);
    // Autoconf's projects ship a script's template as a plain file. Whoever may read it may run it.
    if (template && (file_is_executable(template) || text_starts(file.text, "#!"))) {
        unsigned mode = file_mode(template);
        vec_last(reader->spec->configured_files).mode = mode | (mode & 0444) >> 2;
    }
    product->text = file.text;
    product->size = file.size;
}

static void read_plan(ManifestReader *reader)
{
    add_text_file(reader,
                  path_join(reader->arena, LAYOUT_PLANS, table_text(reader->lua, "output")));
}

// A script that the command names is an input too, so that editing it runs the command again.
static void find_scripts(const ManifestReader *reader, const CallReader *scope,
                         Generator *generator)
{
    const Model *model = reader->spec->model;
    Strings prerequisites = table_strings(reader->lua, "prerequisites");
    EACH (path, prerequisites)
        vec_push(reader->arena, &generator->scripts, files_resolve(scope, path));
    EACH (word, generator->command) {
        const char *path = files_resolve(scope, word);
        bool is_ours = !path_is_absolute(path) &&
                       !path_below(path_shorten(model->source_dir, model->build_dir), path);
        if (is_ours && !strpbrk(path, "|\n") && file_exists(path) && !file_is_folder(path))
            vec_push(reader->arena, &generator->scripts, path);
    }
}

static void read_generator(ManifestReader *reader)
{
    Arena *arena = reader->arena;
    CallReader scope =
        files_scope(reader->interpreter, &reader->spec->products_by_path, "generate");
    Generator *generator = NEW(arena, Generator);
    *generator = (Generator){.folder = scope.folder,
                             .command = table_strings(reader->lua, "command"),
                             .tool_names = table_strings(reader->lua, "tools"),
                             .outdir = table_text(reader->lua, "outdir"),
                             .outputs = table_strings(reader->lua, "outputs"),
                             .depfile = table_text(reader->lua, "depfile"),
                             .captured = table_text(reader->lua, "stdout"),
                             .cc = table_strings(reader->lua, "cc"),
                             .cflags = table_strings(reader->lua, "cflags")};
    Strings named_files = table_strings(reader->lua, "files");
    vec_append(arena, &generator->tool_names, named_files);
    ListedFiles inputs = {0};
    files_expand(&scope, "inputs", &reader->interpreter->scratch, &inputs);
    EACH_REF (input, inputs) {
        vec_push(arena, &generator->inputs, input->path);
        if (input->product && input->product->generator)
            vec_push(arena, &generator->producers, input->product->generator);
    }
    generator->recipe.identity = table_text(reader->lua, "identity");
    find_scripts(reader, &scope, generator);
    vec_append(arena, &reader->spec->model->other_inputs, generator->inputs);
    vec_append(arena, &reader->spec->model->other_inputs, generator->scripts);
    EACH (output, generator->outputs) {
        Language language;
        generator->makes_header |= !language_of(output, &language);
        add_product(reader, output, generator);
    }
    vec_push(arena, &reader->spec->generators, generator);
}

static void read_targets(ManifestReader *reader)
{
    for (Cursor item = table_items(reader->lua, "targets"); table_next(&item);) {
        progress_update(reader->interpreter->progress, item.index, item.count);
        targets_read(reader->interpreter, &reader->spec->products_by_path, reader->spec);
    }
}

static void read_test(ManifestReader *reader)
{
    Spec *spec = reader->spec;
    vec_push(reader->arena, &spec->model->tests,
             (Test){.name = table_text(reader->lua, "name"),
                    .command = table_strings(reader->lua, "command"),
                    .tools = table_strings(reader->lua, "tools"),
                    .files = table_strings(reader->lua, "files"),
                    .environment = table_strings(reader->lua, "env"),
                    .folder = table_text(reader->lua, "cwd"),
                    .milliseconds = table_number(reader->lua, "milliseconds")});
}

// What a glob matches keeps its path from the first folder that has a wildcard.
static const char *data_name(const CallReader *scope, const ListedFile *file)
{
    if (!file->globbed)
        return path_base(file->path);
    const char *root = files_resolve(scope, file->written);
    while (glob_has_wildcard(root))
        root = path_folder(scope->arena, root);
    const char *below = path_below(root, file->path);
    return below ? below : path_base(file->path);
}

static void read_data(ManifestReader *reader)
{
    Arena *arena = reader->arena;
    CallReader scope = files_scope(reader->interpreter, &reader->spec->products_by_path, "install");
    const char *folder = table_text(reader->lua, "to");
    ListedFiles files = {0};
    files_expand(&scope, "files", &reader->interpreter->scratch, &files);
    EACH_REF (file, files) {
        const char *destination = path_join(arena, folder, data_name(&scope, file));
        vec_push(arena, &reader->spec->data_files,
                 (DataFile){file->path, NULL, destination, scope.declaration.place});
        vec_push(arena, &reader->spec->model->other_inputs, file->path);
    }
    for (Cursor item = table_items(reader->lua, "symlinks"); table_next(&item);) {
        const char *destination = path_join(arena, folder, table_text(reader->lua, "name"));
        vec_push(arena, &reader->spec->data_files,
                 (DataFile){NULL, table_text(reader->lua, "target"), destination,
                            scope.declaration.place});
    }
}

static void read_suppression(ManifestReader *reader)
{
    vec_push(reader->arena, &reader->spec->model->suppressions,
             (Suppression){table_text(reader->lua, "code"), table_text(reader->lua, "symbol"),
                           table_text(reader->lua, "reason"), table_place(reader->lua)});
}

static void read_option(ManifestReader *reader)
{
    vec_push(reader->arena, &reader->spec->options,
             (OptionValue){table_text(reader->lua, "name"), table_text(reader->lua, "value"),
                           table_text(reader->lua, "origin")});
}

static void read_each(ManifestReader *reader, const char *list, void (*read)(ManifestReader *))
{
    for (Cursor item = table_items(reader->lua, list); table_next(&item);)
        read(reader);
}

static void read_project(ManifestReader *reader)
{
    table_enter(reader->lua, "project");
    CallReader scope = files_scope(reader->interpreter, &reader->spec->products_by_path, "project");
    reader->spec->model->name = table_text(reader->lua, "name");
    reader->spec->model->version = table_text(reader->lua, "version");
    reader->spec->place = scope.declaration.place;
    reader->spec->usage = targets_read_usage(&scope);
    vec_push(reader->arena, &reader->spec->projects, &reader->spec->usage);
    lua_pop(reader->lua, 1);
}

static void read_subproject(ManifestReader *reader)
{
    CallReader scope = files_scope(reader->interpreter, &reader->spec->products_by_path, "project");
    Usage *usage = NEW(reader->arena, Usage);
    *usage = targets_read_usage(&scope);
    vec_push(reader->arena, &reader->spec->projects, usage);
}

static InstallFolders read_install_folders(const Settings *settings)
{
    const char *lib = settings_get(settings->general, "libdir"),
               *bin = settings_get(settings->general, "bindir"),
               *include = settings_get(settings->general, "includedir");
    return (InstallFolders){lib ? lib : "lib", bin ? bin : "bin", include ? include : "include"};
}

static void push_used_languages(const ManifestReader *reader)
{
    lua_newtable(reader->lua);
    for (Language language = 0; language < LANGUAGE_COUNT; language++) {
        bool used = false;
        EACH (target, reader->spec->targets)
            used |= target->languages[language];
        lua_pushboolean(reader->lua, used);
        lua_setfield(reader->lua, -2, language_key(language));
    }
}

static void read_toolchain(const ManifestReader *reader)
{
    lua_State *lua = reader->lua;
    Toolchain *toolchain = &reader->spec->toolchain;
    interpreter_push_function(reader->interpreter, "manifest", "toolchain");
    push_used_languages(reader);
    lua_call(lua, 1, 1);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
        toolchain_put(reader->arena, toolchain, text_copy(reader->arena, lua_tostring(lua, -2)),
                      table_list_at(lua, reader->arena, -1));
    toolchain->name = toolchain_word(toolchain, "name");
    const char *format = toolchain_word(toolchain, "format");
    reader->spec->model->platform = (Platform){
        .os = toolchain_word(toolchain, "os"),
        .arch = toolchain_word(toolchain, "arch"),
        .compiler = toolchain_word(toolchain, "compiler"),
        .format = text_equal(format, "coff")    ? FORMAT_COFF
                  : text_equal(format, "macho") ? FORMAT_MACHO
                                                : FORMAT_ELF,
        .runner = toolchain_words(toolchain, "runner"),
        .runner_environment = toolchain_words(toolchain, "runner_environment"),
    };
}

Spec *reader_read(Interpreter *interpreter)
{
    Arena *arena = interpreter->arena;
    const ScriptRequest *request = &interpreter->request;
    Spec *spec = NEW(arena, Spec);
    *spec = (Spec){.model = NEW(arena, Model),
                   .settings = request->settings,
                   .folders = read_install_folders(request->settings)};
    *spec->model = (Model){.source_dir = request->source_dir,
                           .build_dir = request->build_dir,
                           .generated_dir = path_join(arena, request->build_dir, LAYOUT_GENERATED),
                           .cache_dir = path_join(arena, request->build_dir, LAYOUT_CACHE)};
    spec->paths = layout_build_paths(arena, spec->model);
    ManifestReader reader = {interpreter, interpreter->lua, arena, spec};
    read_each(&reader, "options", read_option);
    read_each(&reader, "configured", read_configured_file);
    read_each(&reader, "plans", read_plan);
    read_each(&reader, "generators", read_generator);
    read_project(&reader);
    read_each(&reader, "subprojects", read_subproject);
    read_targets(&reader);
    read_each(&reader, "data", read_data);
    read_each(&reader, "tests", read_test);
    read_each(&reader, "suppressions", read_suppression);
    read_toolchain(&reader);
    Watches explored = tree_explored(&interpreter->tree);
    EACH (folder, explored)
        vec_push(arena, &spec->explored,
                 (Watch){path_join(arena, request->source_dir, folder.path), folder.stamp,
                         .is_listing = true});
    return spec;
}
