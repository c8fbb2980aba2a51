#include "install/install.h"
#include "base/file.h"
#include "base/path.h"
#include "base/system.h"
#include "cli/workspace.h"

#define DEFAULT_PREFIX "/usr/local"

static const Flag flag_prefix = {
    .name = "--prefix", .value = "DIR", .help = "Where to install (default " DEFAULT_PREFIX ")"};

// The prefix, below DESTDIR if that is set.
static const char *destination(Arena *arena, const char *prefix)
{
    const char *here = file_real_path(arena, "."), *staging = system_variable("DESTDIR");
    prefix = path_join(arena, here ? here : ".", prefix);
    return staging && *staging ? path_join(arena, ".", text_concat(arena, staging, prefix))
                               : prefix;
}

static void print_summary(Arena *arena, const char *root, Strings changed, size_t total)
{
    Buffer summary = {.arena = arena};
    EACH (path, changed)
        buffer_printf(&summary, "  %s\n", path_shorten(root, path));
    buffer_printf(&summary, "Installed %zu file%s in %s", changed.count, text_plural(changed.count),
                  root);
    if (changed.count < total)
        buffer_printf(&summary, "; %zu already there", total - changed.count);
    buffer_add_char(&summary, '\n');
    command_print(&summary);
}

static Status run(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    const char *prefix = flag_value(invocation, &flag_prefix);
    if (prefix && !*prefix)
        return command_misused(invocation, "--prefix is empty");

    Workspace workspace;
    Spec *spec = workspace_generate(invocation, &workspace);
    if (!spec)
        return STATUS_TROUBLE;
    Status built = workspace_build(&workspace, (Strings){0});
    if (built != STATUS_OK)
        return built;

    Contents contents = {.arena = arena, .diags = invocation->diags};
    const char *root = destination(arena, prefix ? prefix : DEFAULT_PREFIX);
    Strings changed;
    if (!install_gather(spec, &contents) || !contents_write(&contents, spec->model, root, &changed))
        return STATUS_TROUBLE;
    print_summary(arena, root, changed, contents.entries.count);
    return STATUS_OK;
}

const Command command_install = {
    .name = "install",
    .summary = "Install libraries, headers, and packages for pkg-config and CMake",
    .description = "Builds everything, then copies it below the prefix, and below DESTDIR if that\n"
                   "is set. The installed tree may be moved, and needs neither the sources nor\n"
                   "the build folder. No file is replaced until all have been written.",
    .flags = FLAGS(&flag_prefix),
    .uses_build_folder = true,
    .rank = 110,
    .run = run,
};
