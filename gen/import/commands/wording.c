// Repairs, in the syntax of whichever file declares the target.
#include "base/path.h"
#include "import/cmake/cmake.h"
#include "import/commands/commands.h"

static const char *word_for_meson(Arena *arena, Repair repair)
{
    const char *name = repair.image->name;
    switch (repair.kind) {
    case REPAIR_ADD_DEPENDENCY:
        return text_format(arena, "add the library %s to the `link_with` of %s",
                           repair.provider->name, name);
    case REPAIR_PASS_ON:
        return text_format(
            arena, "add the library %s to the `link_with` of the declare_dependency() for %s",
            repair.provider->name, name);
    case REPAIR_ADD_DEFINITION:
        return text_format(
            arena,
            "add its source to %s, or its library to that target's `link_with` or `dependencies`",
            name);
    case REPAIR_EXPORT_TO_MODULES:
        return text_format(arena, "set `export_dynamic: true` on %s, and leave the name visible",
                           name);
    case REPAIR_KEEP:
        return repair.image->kind == KIND_STATIC
                   ? text_format(arena, "put %s in `link_whole`, in place of `link_with`", name)
                   : "configure with -Db_asneeded=false";
    default:
        return NULL;
    }
}

static const char *word_for_gn(Arena *arena, Repair repair)
{
    const char *name = repair.image->name;
    if (repair.kind == REPAIR_ADD_DEPENDENCY || repair.kind == REPAIR_PASS_ON)
        return text_format(arena, "add %s to the `%s` of %s", repair.provider->name,
                           repair.kind == REPAIR_PASS_ON ? "public_deps" : "deps", name);
    if (repair.kind == REPAIR_ADD_DEFINITION)
        return text_format(
            arena, "add its source to the `sources` of %s, or its library to `deps` or `libs`",
            name);
    if (repair.kind == REPAIR_EXPORT_TO_MODULES)
        return text_format(
            arena, "add \"-rdynamic\" to the `ldflags` of %s, and leave the name visible", name);
    if (repair.kind == REPAIR_KEEP && repair.image->kind == KIND_STATIC)
        return text_format(arena, "make %s a source_set", name);
    return NULL;
}

// As Makefile.am names it: libx.la for .libs/libx.so.1.2.
static const char *automake_name(Arena *arena, const Image *image)
{
    const char *file = path_base(image->file);
    if (image->kind == KIND_EXECUTABLE || !strstr(image->file, ".libs/"))
        return file;
    const char *end = strstr(file, ".so") ? strstr(file, ".so") : path_extension(file);
    return text_format(arena, "%.*s.la", (int)(end - file), file);
}

static const char *word_for_automake(Arena *arena, Repair repair)
{
    const char *prefix = text_restrict(arena, automake_name(arena, repair.image), "@");
    const char *libraries = repair.image->kind == KIND_EXECUTABLE ? "LDADD" : "LIBADD";
    if (repair.kind == REPAIR_ADD_DEPENDENCY || repair.kind == REPAIR_PASS_ON)
        return text_format(
            arena, "add %s to %s_%s%s", automake_name(arena, repair.provider), prefix, libraries,
            repair.kind == REPAIR_PASS_ON ? ", and to the Requires of its .pc file" : "");
    if (repair.kind == REPAIR_ADD_DEFINITION)
        return text_format(arena, "add its source to %s_SOURCES, or its library to %s_%s", prefix,
                           prefix, libraries);
    if (repair.kind == REPAIR_EXPORT_TO_MODULES)
        return text_format(arena, "add -export-dynamic to %s_LDFLAGS, and leave the name visible",
                           prefix);
    return NULL;
}

static const char *word_for_commands(Arena *arena, Repair repair)
{
    const char *file = repair.image->file;
    switch (repair.kind) {
    case REPAIR_ADD_DEPENDENCY:
        return text_format(arena, "add %s to the command that links %s", repair.provider->file,
                           file);
    case REPAIR_PASS_ON:
        return text_format(arena, "link %s wherever %s is linked", repair.provider->file, file);
    case REPAIR_ADD_DEFINITION:
        return text_format(arena, "add its object or library to the command that links %s", file);
    case REPAIR_EXPORT_TO_MODULES:
        return text_format(arena, "link %s with -rdynamic, and leave the name visible", file);
    case REPAIR_KEEP:
        return text_format(arena,
                           repair.image->kind == KIND_STATIC
                               ? "link it as -Wl,--whole-archive %s -Wl,--no-whole-archive"
                               : "link it as -Wl,--push-state,--no-as-needed %s -Wl,--pop-state",
                           file);
    default:
        return NULL;
    }
}

const char *commands_word_repair(Arena *arena, Repair repair)
{
    static const struct {
        const char *file;
        RepairWording *word;
    } syntaxes[] = {{"meson.build", word_for_meson},
                    {"BUILD.gn", word_for_gn},
                    {"Makefile.am", word_for_automake},
                    {"CMakeLists.txt", cmake_word_repair}};
    if (!repair.image) // it is not about a target, and every existing build says it alike
        return cmake_word_repair(arena, repair);
    const char *file = repair.image->target->place.file, *text = NULL;
    for (size_t i = 0; file && i < COUNT_OF(syntaxes); i++)
        if (text_equal(path_base(file), syntaxes[i].file))
            text = syntaxes[i].word(arena, repair);
    return text ? text : word_for_commands(arena, repair);
}
