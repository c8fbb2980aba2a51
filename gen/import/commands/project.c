#include "import/commands/project.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "import/commands/history.h"
#include "obj/object.h"

void project_skip(Build *build, const char *opening, Strings paths)
{
    enum { MOST_NAMED = 10 };
    Strings names = {0};
    EACH (path, paths)
        vec_push(build->arena, &names, build_source_path(build, path));
    strings_sort_unique(&names);
    if (names.count)
        vec_push(build->arena, &build->model->skipped,
                 text_format(build->arena, "%s %s", opening,
                             strings_list(build->arena, names, MOST_NAMED)));
}

// Ninja has commands for headers, tests and installing too, and for a library's other names.
static bool makes_code(const DatabaseEntry *entry)
{
    Arena scratch = {0};
    Bytes bytes;
    const char *output = entry->output;
    bool makes =
        file_exists(output)
            ? !file_link_target(&scratch, output) && file_map(&scratch, output, &bytes, NULL) &&
                  object_detect(bytes)
            : action_is_object(output) || action_is_object(entry->file) ||
                  (glob_match_any(STRINGS("*.a", "*.so", "*.dll", "*.dylib"), path_base(output)) &&
                   !text_starts(entry->file, output));
    arena_free(&scratch);
    return makes;
}

// Keeps the entry's useful actions. Returns whether they account for it.
static bool take_entry(CommandProject *project, DatabaseEntry entry)
{
    Arena *arena = project->build->arena;
    Actions actions = {0};
    database_actions(arena, entry, &actions);
    bool has_tool = false;
    EACH (action, actions) {
        if (action.kind > ACTION_NOTHING)
            vec_push(arena, &project->actions, action);
        has_tool |= action.kind != ACTION_UNKNOWN;
    }
    if (entry.script && !*entry.script) // a phony edge
        return true;
    // Ninja names all that a command makes, and a database need not.
    if (vec_any(actions, action,
                action.kind == ACTION_UNKNOWN && (action.tool || !project->build->ninja)))
        return false;
    if (!entry.output)
        return has_tool;
    // A compiler may write a temporary file, which some unknown program turns into the output.
    return vec_any(actions, action,
                   action.kind != ACTION_UNKNOWN && action.output &&
                       text_equal(path_base(action.output), path_base(entry.output))) ||
           ((has_tool || project->build->ninja) && !makes_code(&entry));
}

static bool require_links(const CommandProject *project, Strings unread, const char *advice)
{
    const Build *build = project->build;
    if (vec_any(project->actions, action, action.kind >= ACTION_ARCHIVE))
        return true;
    diag_error(build->diags, IN_FILE(build->name), "this %s has no link commands",
               build->ninja ? "build" : "database");
    if (unread.count)
        diag_note(build->diags, "%zu command%s not understood, such as the one for %s",
                  unread.count, unread.count == 1 ? " was" : "s were", unread.items[0]);
    diag_help(build->diags, "%s", advice);
    return false;
}

bool project_assemble(Build *build, Database database, const char *advice)
{
    CommandProject project = {.build = build};
    Strings unread = {0};
    EACH (entry, database)
        if (!take_entry(&project, entry))
            vec_push(build->arena, &unread, entry.output ? entry.output : entry.file);
    if (!require_links(&project, unread, advice) || !project_survey(&project) ||
        !build_start(build))
        return false;
    // Only cleave_split can tell which source an object is from.
    Model *model = build->model;
    model->plans_name_objects = !text_equal(project.build_file, "CMakeLists.txt");
    if (!model->plans_name_objects && !path_below(model->build_dir, model->source_dir))
        model->generated_dir = model->build_dir;
    model->name = project.name ? project.name : path_base(model->source_dir);
    model->version = project.version;
    project_skip(build, "no command was understood for", unread);
    history_rename_overwritten(build->arena, project.actions);
    project_add_images(&project);
    return project_fill_gaps(build);
}
