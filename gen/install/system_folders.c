#include "install/system_folders.h"

#include "base/path.h"
#include "base/process.h"
#include "base/system.h"

// glibc prints lines such as: path.system_dirs[0x2]="/lib/"
static Strings ask_loader(Arena *arena)
{
    Process loader = {.command = STRINGS(system_loader(), "--list-diagnostics"),
                      .output = STREAM_CAPTURE,
                      .errors = STREAM_DISCARD};
    ProcessResult answer = {.output = ""};
    process_run(arena, &loader, &answer, NULL);
    Strings lines = text_split(arena, answer.output, "\n"), folders = {0};
    EACH (line, lines) {
        Strings pieces = text_split(arena, line, "\"");
        if (text_starts(line, "path.system_dirs[") && pieces.count > 1)
            vec_push(arena, &folders, path_join(arena, "/", pieces.items[1]));
    }
    return folders;
}

Strings system_folders(Arena *arena, bool runs_here)
{
    if (runs_here)
        return ask_loader(arena);
    // Another system's loader cannot be asked, but a packager names the folder that it searches.
    Strings usual = STRINGS("/lib", "/lib32", "/libx32", "/lib64", "/lib/*-linux-*"), folders = {0};
    EACH (folder, usual) {
        vec_push(arena, &folders, folder);
        vec_push(arena, &folders, text_concat(arena, "/usr", folder));
    }
    return folders;
}
