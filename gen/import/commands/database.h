// A compilation database, as clang's tools define it, which may hold archive and link commands too.
#pragma once

#include "base/buffer.h"
#include "import/commands/action.h"

// All but `script` and `words` are absolute paths.
typedef struct {
    const char *folder, *file;
    const char *output; // or NULL
    const char *script; // for a shell; NULL if the entry has `words`
    Strings words;
} DatabaseEntry;

typedef VEC(DatabaseEntry) Database;

// `path` names the text in errors, and anchors a `directory` that is relative.
bool database_parse(Arena *arena, const char *path, const char *text, Database *database,
                    Diags *diags);

void database_write(Buffer *out, Database database);

// Appends what each of the entry's commands does. One whose words only a shell could tell is
// ACTION_UNKNOWN. A script's chores, such as `rm`, are left out.
void database_actions(Arena *arena, DatabaseEntry entry, Actions *actions);
