#include "base/embedded.h"
#include "base/file.h"
#include "base/output.h"
#include "base/path.h"
#include "cli/command.h"

#define TEMPLATE_FOLDER "templates/init/"

enum { LONGEST_NAME = 64 };

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// A name that needs quoting nowhere, in Lua, CMake or a file name: "2 Big (libs)" gives "Big_libs".
static const char *project_name(Arena *arena, const char *folder)
{
    Buffer name = {.arena = arena};
    bool after_gap = false;
    for (const char *c = path_base(folder); *c && name.size < LONGEST_NAME; c++) {
        bool may_follow = (*c >= '0' && *c <= '9') || *c == '_' || *c == '-';
        if (!is_letter(*c) && !(may_follow && name.size)) {
            after_gap = name.size > 0;
            continue;
        }
        if (after_gap)
            buffer_add_char(&name, '_');
        buffer_add_char(&name, *c);
        after_gap = false;
    }
    return name.size ? buffer_text(&name) : "project";
}

static Strings project_files(Arena *arena)
{
    Strings paths = {0};
    for (const Embedded *file = embedded_files; file->path; file++)
        if (text_starts(file->path, TEMPLATE_FOLDER))
            vec_push(arena, &paths, text_after(file->path, TEMPLATE_FOLDER));
    return paths;
}

static bool nothing_is_in_the_way(Arena *arena, Strings paths, Diags *diags)
{
    Strings taken = {0};
    EACH (path, paths)
        if (file_name_is_taken(path)) // a dangling link is the user's too
            vec_push(arena, &taken, path);
    if (!taken.count)
        return true;
    diag_error(diags, NOWHERE, "will not overwrite %s", strings_join(arena, taken, ", "));
    diag_help(diags, "run `cleave init` in an empty folder");
    return false;
}

static Status run(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    Strings paths = project_files(arena);
    if (!nothing_is_in_the_way(arena, paths, invocation->diags))
        return STATUS_TROUBLE;

    const char *folder = file_real_path(arena, ".");
    const char *name = project_name(arena, folder ? folder : "");
    Buffer summary = {.arena = arena};
    buffer_printf(&summary, "Wrote project %s:\n", name);

    Batch batch = {.arena = arena, .diags = invocation->diags};
    EACH (path, paths) {
        const char *template = text_concat(arena, TEMPLATE_FOLDER, path);
        const char *text = embedded_fill(arena, template, STRINGS("NAME", name));
        batch_add(&batch, path, text, strlen(text));
        buffer_printf(&summary, "  %s\n", path);
    }
    if (!batch_commit(&batch))
        return STATUS_TROUBLE;

    buffer_add(&summary, "Try `cleave test`, then `cleave test -D split=false`.\n");
    command_print(&summary);
    return STATUS_OK;
}

const Command command_init = {
    .name = "init",
    .summary = "Write a small project, with a split library and a test",
    .description = "Writes a working project into the current folder, and names it after the\n"
                   "folder. If any of its files is already there, nothing is written.",
    .rank = 10,
    .run = run,
};
