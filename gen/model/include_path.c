#include "model/include_path.h"

#include "base/system.h"
#include "model/compile_line.h"

static void add_variable(Arena *arena, Strings *folders, const char *name)
{
    const char *value = system_variable(name);
    if (value)
        vec_append(arena, folders, text_split(arena, value, ":"));
}

static void add_folders(Arena *arena, Strings *folders, CompileArguments arguments,
                        CompileRole role)
{
    EACH_REF (argument, arguments)
        if (argument->role == role)
            vec_push(arena, folders, argument->value);
}

IncludePath include_path_of(Arena *arena, const Compile *compile)
{
    CompileArguments arguments = compile_arguments(arena, compile, COMPILE_FOR_COMPILER);
    IncludePath path = {0};
    vec_reserve(arena, &path.before_system, arguments.count);
    add_folders(arena, &path.after_system, arguments, COMPILE_LAST_FOLDER);
    add_folders(arena, &path.before_system, arguments, COMPILE_QUOTE_FOLDER);
    add_folders(arena, &path.before_system, arguments, COMPILE_FOLDER);
    add_variable(arena, &path.before_system, "CPATH");
    add_folders(arena, &path.before_system, arguments, COMPILE_SYSTEM_FOLDER);
    add_variable(arena, &path.before_system,
                 compile->language == LANGUAGE_C ? "C_INCLUDE_PATH" : "CPLUS_INCLUDE_PATH");
    vec_push(arena, &path.before_system, "/usr/local/include");
    return path;
}
