#include "install/install.h"
#include "base/file.h"
#include "base/path.h"
#include "base/system.h"
#include "cli/workspace.h"
#include "install/system_folders.h"

#define DEFAULT_PREFIX "/usr/local"

static const Flag flag_prefix = {
    .name = "--prefix", .value = "DIR", .help = "Where to install (default " DEFAULT_PREFIX ")"};

static const Flag flag_libdir = {.name = "--libdir",
                                 .value = "DIR",
                                 .help = "The folder for libraries and packages (default lib)"};
static const Flag flag_bindir = {
    .name = "--bindir", .value = "DIR", .help = "The folder for programs (default bin)"};
static const Flag flag_includedir = {
    .name = "--includedir", .value = "DIR", .help = "The folder for headers (default include)"};

// Makes the prefix's flag absolute, and each folder's relative to it.
static bool settle_folders(Invocation *invocation, const char *prefix)
{
    EACH_REF (argument, invocation->arguments) {
        if (argument->flag == &flag_prefix)
            argument->value = prefix;
        if (argument->flag != &flag_libdir && argument->flag != &flag_bindir &&
            argument->flag != &flag_includedir)
            continue;
        const char *below =
            path_below(prefix, path_join(invocation->arena, prefix, argument->value));
        if (!below || !*argument->value || strpbrk(below, ":\r\n")) {
            command_misused(invocation,
                            "%s takes a folder under %s with no ':' in its name, not '%s'",
                            argument->flag->name, prefix, argument->value);
            return false;
        }
        argument->value = below;
    }
    return true;
}

// The prefix, below DESTDIR if that is set.
static const char *destination(Arena *arena, const char *prefix)
{
    const char *staging = system_variable("DESTDIR");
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
    const char *here = file_real_path(arena, ".");
    prefix = path_join(arena, here ? here : ".", prefix ? prefix : DEFAULT_PREFIX);
    if (!settle_folders(invocation, prefix))
        return STATUS_TROUBLE;

    Workspace workspace;
    Spec *spec = workspace_generate(invocation, &workspace);
    if (!spec)
        return STATUS_TROUBLE;
    Status built = workspace_build(&workspace, (Strings){0});
    if (built != STATUS_OK)
        return built;

    const char *root = destination(arena, prefix);
    bool runs_here =
        text_equal(root, prefix) && text_equal(spec->model->platform.arch, system_arch(arena));
    Contents contents = {.arena = arena,
                         .diags = invocation->diags,
                         .prefix = prefix,
                         .libdir = spec->folders.lib,
                         .system_folders = system_folders(arena, runs_here)};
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
                   "is set. The tree needs neither the sources nor the build folder, and except\n"
                   "under /usr may be moved. No file is replaced until all have been written.",
    .flags = FLAGS(&flag_prefix, &flag_libdir, &flag_bindir, &flag_includedir),
    .settings = FLAGS(&flag_prefix, &flag_libdir, &flag_bindir, &flag_includedir),
    .uses_build_folder = true,
    .rank = 110,
    .run = run,
};
