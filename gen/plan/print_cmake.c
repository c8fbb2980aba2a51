#include <ctype.h>

#include "base/path.h"
#include "plan/print.h"

// These open a path, and stand for CMake's variables until the rest has been escaped.
#define SOURCE_MARK "\1"
#define BUILD_MARK "\2"

// A quoted argument that stays one item of a list.
static void add_item(Buffer *out, const char *text)
{
    text = text_escape(out->arena, text, "\\\"$;");
    text = text_replace(out->arena, text, SOURCE_MARK, "${CMAKE_SOURCE_DIR}/");
    buffer_printf(out, "\"%s\"",
                  text_replace(out->arena, text, BUILD_MARK, "${CMAKE_BINARY_DIR}/"));
}

static void print_set(Buffer *out, const char *owner, const char *suffix, Strings items,
                      const char *separator)
{
    const char *name = text_concat(out->arena, owner, suffix), *end = name;
    while (isalnum((unsigned char)*end) || (*end && strchr("_-.+", *end)))
        end++;
    buffer_add(out, "set(");
    if (*end)
        add_item(out, name);
    else
        buffer_add(out, name);
    EACH (item, items) {
        buffer_add(out, separator);
        add_item(out, item);
    }
    buffer_add(out, ")\n");
}

const char *plan_cmake_file(Arena *arena, const Model *model, const char *path)
{
    const char *built = path_below(model->build_dir, path);
    if (built && !path_below(model->build_dir, model->source_dir))
        return text_concat(arena, BUILD_MARK, built);
    return text_concat(arena, SOURCE_MARK, path_relative(arena, model->source_dir, path));
}

const char *plan_cmake_object(Arena *arena, const Model *model, const Source *source)
{
    // The object is CMakeFiles/LIBRARY.dir/NAME, or CMakeFiles/LIBRARY.dir/CONFIGURATION/NAME.
    const char *folder = text_format(arena, "CMakeFiles/%s.dir/", source->object_library);
    const char *name = strstr(source->object, folder) + strlen(folder);
    if (model->configuration)
        name += strlen(model->configuration) + 1;
    const char *pattern = text_escape(arena, name, "\\.+*?^$|()[]");
    pattern = text_replace(arena, text_replace(arena, pattern, ">", "$<ANGLE-R>"), ",", "$<COMMA>");
    return text_format(arena, "$<FILTER:$<TARGET_OBJECTS:%s>,INCLUDE,[.]dir/%s([.]/)?%s$>",
                       source->object_library, model->configuration ? "$<CONFIG>/" : "", pattern);
}

void plan_print_cmake(Buffer *out, const PlanRequest *request, const Plan *plan)
{
    Arena *arena = out->arena;
    Strings names = {0};
    EACH_REF (part, plan->parts)
        vec_push(arena, &names, part->name);
    buffer_printf(out, "# From `cleave plan`: %s.\n", plan_headline(arena, request, plan));
    print_set(out, request->library ? request->library : "CLEAVE", "_PARTS", names, " ");

    EACH_REF (part, plan->parts) {
        Strings files = {0};
        EACH (member, part->members)
            vec_push(arena, &files, request->members.items[member].file);
        strings_sort_unique(&files);
        buffer_add_char(out, '\n');
        print_set(out, part->name, "_SOURCES", files, "\n  ");
        print_set(out, part->name, "_DEPS", part->deps, " ");
    }
}
