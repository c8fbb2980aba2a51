#include "manifest/lua/targets.h"

#include "base/path.h"
#include "manifest/lua/inputs.h"
#include "manifest/lua/table.h"
#include "model/language.h"

// The position of a choice that the schema has checked; 0, the default, if it is absent.
static unsigned choice(const CallReader *scope, const char *field, Strings choices)
{
    const char *chosen = table_text(scope->lua, field);
    for (unsigned i = 0; i < choices.count; i++)
        if (text_equal(choices.items[i], chosen))
            return i;
    return 0;
}

static const char *read_include_dir(const CallReader *scope, const char *written)
{
    const ScriptRequest *request = &scope->interpreter->request;
    const char *folder = files_resolve(scope, written);
    bool is_built = path_below(path_shorten(request->source_dir, request->build_dir), folder);
    if (!is_built && !file_is_folder(folder)) {
        declaration_warning(scope->diags, scope->declaration, written,
                            "no such include folder: '%s'", written);
        const char *nearest = tree_nearest(&scope->interpreter->tree, folder);
        if (nearest && file_is_folder(nearest))
            diag_help(scope->diags, "did you mean '%s'?", path_shorten(scope->folder, nearest));
    }
    return folder;
}

// A name such as libfoo.a is a path if there is such a file here, and else is left to the linker.
static const char *read_link(const CallReader *scope, const char *written)
{
    if (written[0] == ':') // as the linker's -l:FILE spells it
        return written + 1;
    bool is_path =
        written[0] != '-' && (strchr(written, '/') ||
                              (strchr(written, '.') && file_exists(files_resolve(scope, written))));
    ListedFile file;
    if (!is_path || !files_find(scope, written, &file))
        return written;
    return path_join(scope->arena, scope->interpreter->request.source_dir, file.path);
}

Usage targets_read_usage(const CallReader *scope)
{
    lua_State *lua = scope->lua;
    Usage usage = {
        .include_dirs = table_strings(lua, "include_dirs"),
        .defines = table_strings(lua, "defines"),
        .flags = table_strings(lua, "flags"),
        .language_flags = {[LANGUAGE_C] = table_strings(lua, "cflags"),
                           [LANGUAGE_CXX] = table_strings(lua, "cxxflags"),
                           [LANGUAGE_CUDA] = table_strings(lua, "cudaflags"),
                           [LANGUAGE_HIP] = table_strings(lua, "hipflags")},
        .link_flags = table_strings(lua, "link_flags"),
        .links = table_strings(lua, "links"),
        .dep_names = table_strings(lua, "deps"),
    };
    EACH_REF (folder, usage.include_dirs)
        *folder = read_include_dir(scope, *folder);
    EACH_REF (link, usage.links)
        *link = read_link(scope, *link);
    for (Cursor dep = table_items(lua, "deps"); table_next(&dep);)
        if (lua_istable(lua, -1))
            vec_push(scope->arena, &usage.packages,
                     (Package){table_text(lua, "name"), table_text(lua, "version"),
                               table_strings(lua, "cflags"), table_strings(lua, "libs")});
    return usage;
}

static Api read_api(lua_State *lua)
{
    if (!table_enter(lua, "export"))
        return (Api){0};
    Api api = {table_text(lua, "macro"), table_text(lua, "define"), table_text(lua, "header")};
    lua_pop(lua, 1);
    return api;
}

static PublicNames read_public_names(lua_State *lua)
{
    return (PublicNames){table_text(lua, "pkg_config"), table_text(lua, "description"),
                         table_text(lua, "cmake_name"), table_text(lua, "link_name")};
}

Budget targets_read_budget(lua_State *lua)
{
    if (!table_enter(lua, "budget"))
        return (Budget){0};
    Budget budget = {table_number(lua, "size"), table_number(lua, "exports")};
    lua_pop(lua, 1);
    return budget;
}

static void ask_match_function(Interpreter *interpreter, const TargetSpec *target, PartSpec *part)
{
    lua_State *lua = interpreter->lua;
    part->by_function = true;
    interpreter_push_function(interpreter, "manifest", "match");
    cpu_timer_resume(interpreter->timer);
    EACH_REF (input, target->inputs) {
        lua_pushvalue(lua, -1);
        lua_getfield(lua, -3, "match");
        lua_pushstring(lua, input->name);
        lua_call(lua, 2, 1);
        if (lua_toboolean(lua, -1))
            map_add(interpreter->arena, &part->chosen, input->name);
        lua_pop(lua, 1);
    }
    cpu_timer_pause(interpreter->timer);
    lua_pop(lua, 1);
}

// Serves a library that declares no parts too, for its one.
static Part *add_part(const CallReader *scope, Spec *spec, Target *target)
{
    Part *part = model_add_part(scope->arena, spec->model, target, scope->declaration.name);
    part->place = scope->declaration.place;
    vec_push(scope->arena, &spec->parts, NEW(scope->arena, PartSpec));
    spec_part(spec, part)->keep = table_flag(scope->lua, "keeps");
    return part;
}

static void read_part(CallReader scope, Spec *spec, Target *target)
{
    lua_State *lua = scope.lua;
    scope.declaration = (ManifestCall){"part", table_text(lua, "name"), table_place(lua)};
    Part *part = add_part(&scope, spec, target);
    part->api = read_api(lua);
    PartSpec *declared = spec_part(spec, part);
    declared->match = files_patterns(&scope, "match");
    declared->except = files_patterns(&scope, "except");
    declared->output_name = table_text(lua, "output_name");
    declared->soversion = table_text(lua, "soversion");
    declared->names = read_public_names(lua);
    declared->rest = table_flag(lua, "rest");
    part->is_lazy = table_flag(lua, "lazy");
    declared->usage = targets_read_usage(&scope);
    Budget own = targets_read_budget(lua), usual = spec_target(spec, target)->budget;
    part->budget =
        (Budget){own.size ? own.size : usual.size, own.exports ? own.exports : usual.exports};
    if (table_type(lua, "match") == LUA_TFUNCTION)
        ask_match_function(scope.interpreter, spec_target(spec, target), declared);
}

static void read_parts(const CallReader *scope, Spec *spec, Target *target)
{
    lua_State *lua = scope->lua;
    TargetSpec *declared = spec_target(spec, target);
    for (Cursor item = table_items(lua, "parts"); table_next(&item);)
        read_part(*scope, spec, target);
    declared->declares_parts = target->parts.count > 0;
    bool is_cut =
        declared->declares_parts && target->kind == KIND_SHARED && !table_is_false(lua, "split");
    declared->split = is_cut && target->boundary == BOUNDARY_MARKED;
    declared->is_divided = is_cut && target->boundary == BOUNDARY_AUTOMATIC;
    declared->switchable = table_type(lua, "split") != LUA_TNIL;
    if (!declared->declares_parts) {
        Part *whole = add_part(scope, spec, target);
        whole->api = target->api;
        spec_part(spec, whole)->rest = true;
    }
}

static void read_languages(const CallReader *scope, TargetSpec *declared)
{
    lua_State *lua = scope->lua;
    if (table_enter(lua, "std")) {
        for (Language language = 0; language < LANGUAGE_COUNT; language++)
            declared->standards[language] = table_text(lua, language_key(language));
        lua_pop(lua, 1);
    }
    declared->architectures[LANGUAGE_CUDA] = table_strings(lua, "cuda_arch_flags");
    declared->architectures[LANGUAGE_HIP] = table_strings(lua, "hip_arch_flags");
}

static void read_file_flags(const CallReader *scope, TargetSpec *declared)
{
    Strings names = {0};
    for (Cursor entry = table_items(scope->lua, "file_flags"); table_next(&entry);) {
        for (size_t i = names.count; i < declared->inputs.count; i++)
            vec_push(&scope->interpreter->scratch, &names, declared->inputs.items[i].name);
        files_check_patterns(scope, "match", names);
        vec_push(scope->arena, &declared->file_flags,
                 (FileFlags){files_patterns(scope, "match"), table_strings(scope->lua, "flags")});
    }
}

static void read_outputs(const CallReader *scope, Target *target, TargetSpec *declared)
{
    lua_State *lua = scope->lua;
    declared->output_name = table_text(lua, "output_name");
    declared->suffix = table_text(lua, "suffix");
    declared->soversion = table_text(lua, "soversion");
    declared->version = table_text(lua, "version");
    declared->release = table_text(lua, "release");
    declared->names = read_public_names(lua);
    declared->wants_archive = table_flag(lua, "wants_archive");
    declared->install_by_default = table_flag(lua, "install_by_default");
    declared->install_folder = table_text(lua, "install");
    target->exports = table_strings(lua, "exports");
    target->allow_undefined = table_strings(lua, "allow_undefined");
    const char *script = table_text(lua, "version_script");
    ListedFile file;
    if (script && files_find(scope, script, &file)) {
        target->version_script = file.path;
        if (file.product)
            file.product->lister = target;
        inputs_note_generator(scope->arena, declared, &file);
    }
}

static void check_kind(const CallReader *scope, const Target *target, const TargetSpec *declared)
{
    Diags *diags = scope->diags;
    if (target->kind != KIND_INTERFACE) {
        if (declared->inputs.count || declared->faulty)
            return;
        declaration_error(diags, scope->declaration, "sources", "'%s' has no sources to compile",
                          target->name);
        if (target->api.macro)
            diag_help(diags, "a library of headers alone has kind = \"interface\"");
        return;
    }
    if (declared->inputs.count || declared->declares_parts)
        declaration_error(diags, scope->declaration, declared->inputs.count ? "sources" : "parts",
                          "an interface library builds nothing, so it has no sources or parts");
}

void targets_read(Interpreter *interpreter, const Map *products, Spec *spec)
{
    lua_State *lua = interpreter->lua;
    Arena *arena = interpreter->arena;
    size_t errors = interpreter->diags->errors;
    CallReader scope = files_scope(interpreter, products, NULL);
    Kind kind =
        choice(&scope, "kind", STRINGS("shared", "static", "interface", "module", "executable"));
    Target *target = model_add_target(arena, spec->model, table_text(lua, "name"), kind);
    TargetSpec *declared = NEW(arena, TargetSpec);
    vec_push(arena, &spec->targets, declared);
    target->place = scope.declaration.place;
    target->folder = scope.folder;
    scope.declaration = declaration_of_target(target);

    target->visibility = choice(&scope, "visibility", STRINGS("hidden", "default", "computed"));
    target->boundary = choice(&scope, "boundary", STRINGS("marked", "automatic"));
    target->rdc = table_flag(lua, "rdc");
    target->api = read_api(lua);
    declared->budget = targets_read_budget(lua);
    inputs_read(&scope, target, declared, &spec->model->other_inputs);
    declared->faulty = table_flag(lua, "faulty") || interpreter->diags->errors > errors;

    declared->project = spec->projects.items[table_number(lua, "project_number")];
    declared->internals = table_text(lua, "internals");
    declared->own = targets_read_usage(&scope);
    if (table_enter(lua, "public")) {
        declared->shared = targets_read_usage(&scope);
        lua_pop(lua, 1);
    }
    read_languages(&scope, declared);
    read_file_flags(&scope, declared);
    read_outputs(&scope, target, declared);
    if (target->version_script)
        vec_push(arena, &spec->model->other_inputs, target->version_script);
    read_parts(&scope, spec, target);
    check_kind(&scope, target, declared);
}
