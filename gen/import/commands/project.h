// A list of commands on its way to a Build.
#pragma once

#include "import/build.h"
#include "import/commands/database.h"

// What a build's generator says of a linked file or an archive.
typedef struct {
    const char *name;
    const char *file; // that declares it
    bool is_module;
} Declared;

typedef struct {
    Build *build;
    Actions actions; // those that compile, combine, archive and link, in the order that they ran

    // Found by project_survey.
    const char *name, *version;
    const char *build_file; // the name of the files that declare targets: meson.build, BUILD.gn
    Map declared;           // an output -> Declared
} CommandProject;

// Fills in the build from the database. `build->build_dir` is set already if Ninja runs it.
// `advice` is for a database with no links.
bool project_assemble(Build *build, Database database, const char *advice);

// Finds the build's folders and installed headers, from its generator's files or else its commands.
bool project_survey(CommandProject *project);

// These two return whether the build is theirs.
bool meson_survey(CommandProject *project);
bool automake_survey(CommandProject *project);

// The file that most likely declares what the action links, or NULL.
const char *project_declaring_file(const CommandProject *project, const Action *action);

// What the action builds for. False, with this machine's, if its output does not tell.
bool project_platform(Arena *arena, const Action *action, Platform *platform);

// Adds the images, their objects and their links.
void project_add_images(CommandProject *project);

// Asks the compilers for what the build did not keep: the objects of sources that were linked in
// one step, and lists of headers.
bool project_fill_gaps(Build *build);

// Notes that something is left out of the model: `opening`, and the first few of `paths`.
void project_skip(Build *build, const char *opening, Strings paths);
