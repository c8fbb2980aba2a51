#include "model/include_path.h"

#include "base/system.h"

typedef enum { QUOTED, ANGLED, SYSTEM, LAST, CHAIN_COUNT } Chain;

static const struct {
    const char *flag;
    Chain chain;
} FLAGS[] = {{"-I", ANGLED},       {"/I", ANGLED},     {"-iquote", QUOTED},
             {"-isystem", SYSTEM}, {"/imsvc", SYSTEM}, {"-idirafter", LAST}};

static void add_variable(Arena *arena, Strings *folders, const char *name)
{
    const char *value = system_variable(name);
    if (value)
        vec_append(arena, folders, text_split(arena, value, ":"));
}

IncludePath include_path_of(Arena *arena, const Compile *compile)
{
    Strings chains[CHAIN_COUNT] = {0}, words = compile->flags;
    for (size_t i = 0; i < words.count; i++) {
        for (size_t row = 0; row < COUNT_OF(FLAGS); row++) {
            const char *folder = text_after(words.items[i], FLAGS[row].flag);
            if (!folder)
                continue;
            if (!*folder && i + 1 < words.count)
                folder = words.items[++i];
            vec_push(arena, &chains[FLAGS[row].chain], folder);
            break;
        }
    }
    IncludePath path = {chains[QUOTED], chains[LAST]};
    vec_append(arena, &path.before_system, chains[ANGLED]);
    add_variable(arena, &path.before_system, "CPATH");
    vec_append(arena, &path.before_system, chains[SYSTEM]);
    add_variable(arena, &path.before_system,
                 compile->language == LANGUAGE_C ? "C_INCLUDE_PATH" : "CPLUS_INCLUDE_PATH");
    vec_push(arena, &path.before_system, "/usr/local/include");
    return path;
}
