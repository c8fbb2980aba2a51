// Files that a `generate` command leaves in gen/ beside its declared outputs, as `bison -d` may.
// Each command's record lists its own. Sources depend on that record, so they compile again when
// one of those files comes, goes or changes.
#pragma once

#include "cli/stamp.h"
#include "manifest/generator.h"

// The side files of every command, with their stamps. `stamp` tells what is declared.
Watches side_files_list(Arena *arena, const Stamp *stamp, const char *folder);

// Before the command runs: removes what it left last time.
void side_files_clear(Arena *arena, const Stamp *stamp, const Recipe *recipe);

// After it has run: records what is new since `before`, and shows that to the compilers.
bool side_files_record(Arena *arena, const Stamp *stamp, const Recipe *recipe, Watches before,
                       Diags *diags);

// Once a command is gone from the manifest: removes every side file. If there were any, the other
// commands run again.
void side_files_sweep(Arena *arena, const Stamp *stamp, const char *build_dir);
