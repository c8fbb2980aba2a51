// A property's text is read up to three times: as a quoted argument, as a list with generator
// expressions, and, after SHELL:, as shell words. Each reading has its own escaper here.
#include "install/cmake_package.h"

#include "base/buffer.h"
#include "base/embedded.h"
#include "base/path.h"
#include "install/ownership.h"

#define PREFIX_VARIABLE "${_cleave_prefix}"

typedef struct {
    Arena *arena;
    const Spec *spec;
    const char *name; // of the package
    Buffer out;
} PackageWriter;

static const char *quoted(Arena *arena, const char *text)
{
    text = text_replace(arena, text_escape(arena, text, "\\\"$"), "\\$<", "$<");
    return text_format(arena, "\"%s\"", text_replace(arena, text, PREFIX_MARK, PREFIX_VARIABLE));
}

static const char *list_item(Arena *arena, const char *text)
{
    Buffer out = {.arena = arena};
    for (const char *c = text; *c; c++) {
        if (*c == '>')
            buffer_add(&out, "$<ANGLE-R>");
        else if (*c == ';')
            buffer_add(&out, "\\$<SEMICOLON>");
        else if (*c == '$' && c[1] == '<')
            buffer_add(&out, "$<1:$>");
        else
            buffer_add_char(&out, *c);
    }
    return buffer_text(&out);
}

static const char *shell_word(Arena *arena, const char *word)
{
    return text_replace(arena, text_escape(arena, word, " \t\\'\""), PREFIX_MARK,
                        "\"" PREFIX_MARK "\"");
}

// One item, because CMake would drop the second `-include` of two separate ones.
static const char *option_group(Arena *arena, Strings words)
{
    Strings escaped = {0};
    EACH (word, words)
        vec_push(arena, &escaped, shell_word(arena, word));
    return list_item(arena, text_concat(arena, "SHELL:", strings_join(arena, escaped, " ")));
}

// Among libraries, CMake quotes a file's path for the shell, but not a flag.
static const char *link_item(Arena *arena, const char *link)
{
    return list_item(arena, link[0] == '-' ? shell_word(arena, link) : link);
}

static void put_value(PackageWriter *writer, const char *property, const char *value)
{
    buffer_printf(&writer->out, "\n  %s %s", property, quoted(writer->arena, value));
}

static void put_list(PackageWriter *writer, const char *property, Strings items)
{
    if (items.count)
        put_value(writer, property, strings_join(writer->arena, items, ";"));
}

static const char *package_alias(const PackageWriter *writer, const Package *package)
{
    return text_format(writer->arena, "%s_%s", writer->name,
                       interface_name(writer->arena, package->name));
}

static void put_files(PackageWriter *writer, const Interface *interface)
{
    put_value(writer, "IMPORTED_LOCATION", interface->file);
    if (interface->is_static)
        put_value(writer, "IMPORTED_LINK_INTERFACE_LANGUAGES",
                  interface->language == LANGUAGE_CXX ? "CXX" : "C");
    else if (model_rules(writer->spec->model)->has_import_libraries)
        put_value(writer, "IMPORTED_IMPLIB", interface->link_file);
    else
        put_value(writer, "IMPORTED_SONAME",
                  text_concat(writer->arena, model_rules(writer->spec->model)->soname_prefix,
                              path_base(interface->file)));
}

static void put_compile_settings(PackageWriter *writer, const Interface *interface)
{
    static const char *const LANGUAGES[LANGUAGE_COUNT] = {"C", "CXX", "CUDA", "HIP", "ASM"};
    Arena *arena = writer->arena;
    Strings folders = {0}, definitions = {0}, flags = {0}, options = {0};
    EACH (folder, interface->include_dirs)
        vec_push(arena, &folders, list_item(arena, folder));
    EACH (define, interface->defines) {
        if (strpbrk(define, "#(;\\")) // as a definition, CMake would drop or split it
            vec_push(arena, &flags, text_concat(arena, "-D", define));
        else
            vec_push(arena, &definitions, list_item(arena, define));
    }
    vec_append(arena, &flags, interface->flags);
    if (flags.count)
        vec_push(arena, &options, option_group(arena, flags));
    for (Language language = 0; language < LANGUAGE_COUNT; language++)
        if (interface->language_flags[language].count)
            vec_push(arena, &options,
                     text_format(arena, "$<$<COMPILE_LANGUAGE:%s>:%s>", LANGUAGES[language],
                                 option_group(arena, interface->language_flags[language])));
    put_list(writer, "INTERFACE_INCLUDE_DIRECTORIES", folders);
    put_list(writer, "INTERFACE_COMPILE_DEFINITIONS", definitions);
    put_list(writer, "INTERFACE_COMPILE_OPTIONS", options);
}

static void add_requirement(Arena *arena, Strings *links, const char *target, bool link_only)
{
    vec_push(arena, links, link_only ? text_format(arena, "$<LINK_ONLY:%s>", target) : target);
}

// The archive of a library of both kinds goes with the archives of others.
static const char *required_target(const PackageWriter *writer, const Interface *user,
                                   const Target *library)
{
    const char *name = interface_cmake_name(writer->arena, writer->spec, library);
    bool is_twin = user->is_static && user->library->kind == KIND_SHARED;
    return is_twin && spec_target(writer->spec, library)->archive
               ? text_concat(writer->arena, name, INTERFACE_STATIC_ENDING)
               : name;
}

// CMake links the imported file itself, or its import library. Flags that keep a
// library go before that, among the options: some linkers heed only a file's first mention.
static void put_link_settings(PackageWriter *writer, const Interface *interface)
{
    Arena *arena = writer->arena;
    const char *linked = model_rules(writer->spec->model)->has_flat_namespace
                             ? interface->file
                             : interface->link_file;
    Strings links = {0}, options = {0};
    EACH (words, interface->own_links) {
        const char *link = words.items[0];
        if (!text_starts(link, PREFIX_MARK))
            vec_append(arena, &options, words);
        else if (!text_equal(link, linked))
            vec_push(arena, &links, link_item(arena, link));
    }
    EACH (requirement, interface->libraries)
        add_requirement(arena, &links, required_target(writer, interface, requirement.library),
                        requirement.link_only);
    EACH (requirement, interface->packages)
        add_requirement(
            arena, &links,
            text_concat(arena, "PkgConfig::", package_alias(writer, requirement.package)),
            requirement.link_only);
    EACH (link, interface->outside_links)
        vec_push(arena, &links, link_item(arena, link));
    vec_append(arena, &options, interface->link_flags);

    // A linker script names its neighbours with no folder.
    if (!interface->is_static && interface->link_file)
        put_value(writer, "INTERFACE_LINK_DIRECTORIES", path_folder(arena, interface->link_file));
    put_list(writer, "INTERFACE_LINK_LIBRARIES", links);
    if (options.count)
        put_value(writer, "INTERFACE_LINK_OPTIONS", option_group(arena, options));
}

static void put_library(PackageWriter *writer, const Interface *interface)
{
    const char *target = interface->cmake_name;
    const char *kind = !interface->file ? "INTERFACE" : interface->is_static ? "STATIC" : "SHARED";
    buffer_printf(&writer->out, "\nadd_library(%s %s IMPORTED)\n", target, kind);
    buffer_printf(&writer->out, "set_target_properties(%s PROPERTIES", target);
    if (interface->file)
        put_files(writer, interface);
    put_compile_settings(writer, interface);
    put_link_settings(writer, interface);
    buffer_add(&writer->out, ")\n");
}

// CMake reads every relation but `!=`, which the template tests for itself.
static void put_package(PackageWriter *writer, const Package *package)
{
    Arena *arena = writer->arena;
    const char *refused = package->version ? text_after(package->version, "!= ") : NULL;
    const char *wanted = text_replace(arena, interface_package_text(arena, package), " ", "");
    buffer_add(&writer->out,
               embedded_fill(arena, "templates/install/Package.cmake.in",
                             STRINGS("ALIAS", package_alias(writer, package),                  //
                                     "WANTED", quoted(arena, wanted),                          //
                                     "ASKED", quoted(arena, refused ? package->name : wanted), //
                                     "REFUSED", quoted(arena, refused ? refused : "none"))));
}

static void put_packages(PackageWriter *writer, Interfaces interfaces)
{
    Map seen = {0};
    EACH_REF (interface, interfaces)
        EACH (requirement, interface->packages)
            if (map_add(writer->arena, &seen,
                        interface_package_text(writer->arena, requirement.package)))
                put_package(writer, requirement.package);
}

void cmake_package_add(Contents *contents, const Spec *spec, Interfaces interfaces)
{
    Arena *arena = contents->arena;
    const Model *model = spec->model;
    PackageWriter writer = {arena, spec, contents->package, {.arena = arena}};
    Interfaces named = {0};
    EACH_REF (interface, interfaces) {
        if (interface->cmake_name)
            vec_push(arena, &named, *interface);
        if (interface->archive &&
            !vec_any(named, other, text_equal(other.cmake_name, interface->archive->cmake_name)))
            vec_push(arena, &named, *interface->archive);
    }
    put_packages(&writer, named);
    EACH_REF (interface, named)
        put_library(&writer, interface);

    const char *first = interface_cmake_name(arena, spec, interfaces.items[0].library);
    const char *folder =
        path_join(arena, path_join(arena, contents->libdir, CONTENTS_PACKAGES), writer.name);
    Strings values = STRINGS("PROJECT", writer.name, "TARGETS", buffer_text(&writer.out), "FIRST",
                             first, "NAMESPACE", text_until(arena, first, ":"), "UP",
                             path_relative(arena, path_join(arena, "/", folder), "/"), "VERSION",
                             quoted(arena, model->version ? model->version : "0"), "INSTALLED",
                             ownership_list(contents));
    Strings files = STRINGS("Config.cmake", "ConfigVersion.cmake");
    EACH (file, files) {
        const char *template = text_format(arena, "templates/install/%s.in", file);
        const char *path = text_format(arena, "%s/%s%s", folder, writer.name, file);
        contents_add(contents,
                     (Entry){.path = path, .text = embedded_fill(arena, template, values)});
    }
}
