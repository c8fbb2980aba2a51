#include "cli/front_end.h"

#include "cli/workspace.h"
#include "import/cmake/cmake.h"
#include "manifest/wording.h"

static const Flag flag_api = {"--api", "TARGET=MACRO", NULL,
                              "With --cmake: a target's export macro"};
static const Flag flag_headers = {"--headers", "TARGET=GLOB", NULL,
                                  "With --cmake: a target's public headers"};

static Model *load_cmake(Workspace *workspace)
{
    const Invocation *invocation = workspace->invocation;
    const char *path = flag_value(invocation, &workspace->front_end->flag);
    ImportOverrides overrides = {flag_values(invocation, &flag_api),
                                 flag_values(invocation, &flag_headers)};
    return cmake_load(invocation->arena, path, overrides, invocation->diags);
}

// The default comes first.
static const FrontEnd front_ends[] = {
    {.options = FLAGS(MANIFEST_FLAGS),
     .load = workspace_load_manifest,
     .refresh = workspace_compile_manifest,
     .word_repair = manifest_word_repair},
    {.flag = {"--cmake", "BUILD_DIR", NULL, "Work on a CMake build, in place of a manifest"},
     .options = FLAGS(&flag_api, &flag_headers),
     .load = load_cmake,
     .word_repair = cmake_word_repair},
};

const FrontEnd *front_end_chosen(const Invocation *invocation)
{
    size_t row = COUNT_OF(front_ends) - 1;
    while (row && !flag_given(invocation, &front_ends[row].flag))
        row--;
    return &front_ends[row];
}

static bool takes(const FrontEnd *front_end, const Flag *flag)
{
    for (const Flag *const *option = front_end->options; *option; option++)
        if (*option == flag)
            return true;
    return flag == &front_end->flag;
}

bool front_end_check_flags(const Invocation *invocation)
{
    const FrontEnd *chosen = front_end_chosen(invocation);
    EACH (argument, invocation->arguments) {
        for (const FrontEnd *other = front_ends; other < front_ends + COUNT_OF(front_ends);
             other++) {
            if (!takes(other, argument.flag) || takes(chosen, argument.flag))
                continue;
            if (chosen->flag.name)
                command_misused(invocation, "%s does not go with %s", argument.flag->name,
                                chosen->flag.name);
            else
                command_misused(invocation, "%s needs %s", argument.flag->name, other->flag.name);
            return false;
        }
    }
    return true;
}

void front_end_add_flags(Arena *arena, Flags *flags)
{
    Map listed = {0};
    for (size_t row = 1; row < COUNT_OF(front_ends); row++) {
        vec_push(arena, flags, &front_ends[row].flag);
        for (const Flag *const *option = front_ends[row].options; *option; option++)
            if (map_add(arena, &listed, (*option)->name))
                vec_push(arena, flags, *option);
    }
}
