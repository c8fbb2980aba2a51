#include "cli/front_end.h"

#include <ctype.h>

#include "check/code.h"
#include "cli/workspace.h"
#include "import/cmake/cmake.h"
#include "import/commands/commands.h"
#include "manifest/lua/overrides_file.h"
#include "manifest/wording.h"
#include "split/linked.h"

static const Flag flag_api = {"--api", "TARGET=MACRO", NULL,
                              "In an existing build: a target's export macro"};
static const Flag flag_headers = {"--headers", "TARGET=GLOB", NULL,
                                  "In an existing build: a target's public headers"};

// A target's first --headers replaces its headers, and the others add to them.
static bool add_flag_override(const Invocation *invocation, Argument argument, Map *with_headers,
                              Overrides *overrides)
{
    Arena *arena = invocation->arena;
    const char *origin = text_format(arena, "%s %s", argument.flag->name, argument.value);
    const char *equals = strchr(argument.value, '=');
    if (!equals)
        return diag_error(invocation->diags, NOWHERE,
                          "%s: expected a target's name, `=` and a value", origin);
    const char *value = equals + 1;
    TargetOverride override = {text_slice(arena, argument.value, (size_t)(equals - argument.value)),
                               .origin = origin};
    if (argument.flag == &flag_api) {
        if (!*value || isdigit((unsigned char)*value) ||
            !text_equal(value, text_restrict(arena, value, "")))
            return diag_error(invocation->diags, NOWHERE, "%s: `%s` is not a macro's name", origin,
                              value);
        override.api = value;
    } else {
        override.sets_headers = map_add(arena, with_headers, override.target);
        if (*value)
            vec_push(arena, &override.headers, value);
    }
    vec_push(arena, &overrides->targets, override);
    return true;
}

static Model *load_existing(Workspace *workspace)
{
    const Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    Build *build = NEW(arena, Build);
    *build = (Build){.arena = arena,
                     .diags = invocation->diags,
                     .name = flag_value(invocation, &workspace->front_end->flag)};
    Overrides *overrides = NEW(arena, Overrides);
    if (!workspace->front_end->read(build) ||
        !overrides_file_read(arena, build->model->source_dir, code_names(arena), overrides,
                             invocation->diags))
        return NULL;
    Map with_headers = {0};
    EACH (argument, invocation->arguments)
        if ((argument.flag == &flag_api || argument.flag == &flag_headers) &&
            !add_flag_override(invocation, argument, &with_headers, overrides))
            return NULL;
    if (!workspace->front_end->declares_splits)
        linked_mark_splits(arena, build->model);
    return build_finish(build, overrides);
}

// The default comes first.
static const FrontEnd front_ends[] = {
    {.options = FLAGS(MANIFEST_FLAGS),
     .load = workspace_load_manifest,
     .refresh = workspace_compile_manifest,
     .word_repair = manifest_word_repair},
    {.flag = {"--cmake", "BUILD_DIR", NULL, "Work on a CMake build, in place of a manifest"},
     .options = FLAGS(&flag_api, &flag_headers),
     .load = load_existing,
     .read = cmake_read,
     .declares_splits = true,
     .word_repair = cmake_word_repair},
    {.flag = {"--ninja", "BUILD_DIR", NULL, "Work on any Ninja build: Meson's, GN's"},
     .options = FLAGS(&flag_api, &flag_headers),
     .load = load_existing,
     .read = commands_read_ninja,
     .word_repair = commands_word_repair},
    {.flag = {"--commands", "FILE", NULL, "Work on a build that `cleave record` has run"},
     .options = FLAGS(&flag_api, &flag_headers),
     .load = load_existing,
     .read = commands_read_recorded,
     .word_repair = commands_word_repair},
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

static const char *flags_that_allow(Arena *arena, const Flag *option)
{
    Strings names = {0};
    for (size_t row = 1; row < COUNT_OF(front_ends); row++)
        if (takes(&front_ends[row], option))
            vec_push(arena, &names, front_ends[row].flag.name);
    return strings_join(arena, names, " or ");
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
                command_misused(invocation, "%s needs %s", argument.flag->name,
                                flags_that_allow(invocation->arena, argument.flag));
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
