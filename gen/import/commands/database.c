#include "import/commands/database.h"

#include <jansson.h>

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/shell.h"

static const char *member(Arena *arena, const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text_copy(arena, text) : NULL;
}

// Returns what is wrong with it, or NULL.
static const char *read_entry(Arena *arena, const json_t *object, const char *anchor,
                              DatabaseEntry *entry)
{
    const char *folder = member(arena, object, "directory"), *file = member(arena, object, "file");
    const char *output = member(arena, object, "output");
    if (!folder)
        return "has no \"directory\"";
    folder = path_join(arena, anchor, folder);
    const char *real = file_real_path(arena, folder);
    entry->folder = real ? real : folder;
    entry->file = path_join(arena, entry->folder, file ? file : ".");
    entry->output = output ? path_join(arena, entry->folder, output) : NULL;
    const json_t *words = json_object_get(object, "arguments");
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        if (!word)
            return "has \"arguments\" that are not strings";
        vec_push(arena, &entry->words, text_copy(arena, word));
    }
    entry->script = entry->words.count ? NULL : member(arena, object, "command");
    return entry->words.count || entry->script ? NULL : "has no \"arguments\" or \"command\"";
}

bool database_parse(Arena *arena, const char *path, const char *text, Database *database,
                    Diags *diags)
{
    json_error_t error;
    json_t *root = json_loads(text, JSON_DECODE_ANY, &error);
    if (!root)
        return diag_error(diags, (Place){path, error.line > 0 ? (unsigned)error.line : 0},
                          "not a compilation database: %s", error.text);
    const char *anchor = file_real_path(arena, path_folder(arena, path));
    bool is_sound = json_is_array(root) ||
                    diag_error(diags, IN_FILE(path), "not a compilation database: it is no list");
    for (size_t i = 0; is_sound && i < json_array_size(root); i++) {
        DatabaseEntry entry = {0};
        const char *fault = read_entry(arena, json_array_get(root, i), anchor, &entry);
        is_sound = !fault || diag_error(diags, IN_FILE(path),
                                        "not a compilation database: entry %zu %s", i + 1, fault);
        vec_push(arena, database, entry);
    }
    json_decref(root);
    return is_sound;
}

// Clang's tools refuse any other key.
void database_write(Buffer *out, Database database)
{
    Json json = {.out = out};
    json_put(&json, "[");
    EACH (entry, database) {
        json_put(&json, "{directory: %s, file: %s,", entry.folder, entry.file);
        if (entry.output)
            json_put(&json, "output: %s,", entry.output);
        if (entry.script)
            json_put(&json, "command: %s", entry.script);
        else
            json_put_strings(&json, "arguments", entry.words);
        json_put(&json, "}");
    }
    json_put(&json, "]");
}

// Whether a command whose words are not known may compile, archive or link.
static bool may_be_tool(Arena *arena, Strings words)
{
    return action_names_tool(arena, words) ||
           (strpbrk(words.items[0], "$`") &&
            vec_any(words, word,
                    action_is_object(word) || strings_contain(STRINGS("-c", "-shared"), word)));
}

// Whether the program is known to make no code.
static bool is_chore(const char *program)
{
    return strings_contain(STRINGS(":", "cd", "true", "set", "test", "[", "fi", "}", "echo",
                                   "printf", "rm", "mkdir", "touch", "chmod", "mv", "cp", "ln"),
                           path_base(program)) ||
           strstr(path_base(program), "ranlib");
}

// `folders` has each open subshell's, which is NULL if only a shell could tell.
static void follow_folder(Arena *arena, const ShellCommand *command, Strings *folders)
{
    for (const char *c = command->operators; *c; c++) {
        const char *folder = vec_last(*folders);
        if (*c == '(')
            vec_push(arena, folders, folder);
        folders->count -= *c == ')' && folders->count > 1;
    }
    Strings words = command->words;
    const char **folder = &vec_last(*folders);
    if (text_equal(words.items[0], "cd"))
        *folder = *folder && words.count == 2 && !command->needs_shell
                      ? path_join(arena, *folder, words.items[1])
                      : NULL;
}

void database_actions(Arena *arena, DatabaseEntry entry, Actions *actions)
{
    if (!entry.script) {
        actions_read(arena, entry.words, entry.folder, actions);
        return;
    }
    ShellCommands commands = shell_split_script(arena, entry.script);
    Strings folders = {0};
    vec_push(arena, &folders, entry.folder);
    EACH_REF (command, commands) {
        follow_folder(arena, command, &folders);
        const char *program = command->words.items[0];
        if (vec_last(folders) && !command->needs_shell)
            actions_read(arena, command->words, vec_last(folders), actions);
        else
            vec_push(arena, actions,
                     (Action){ACTION_UNKNOWN, entry.folder,
                              .tool = may_be_tool(arena, command->words) ? program : NULL});
        actions->count -= !vec_last(*actions).tool && is_chore(program);
    }
}
