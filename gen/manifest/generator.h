// A command that makes files at build time.
#pragma once

#include "base/codec.h"
#include "model/model.h"

// An output, and the symbolic link that shows it in a view. Both are build products.
typedef struct {
    const char *output, *link;
} ViewLink;

// What running it takes. Ninja passes this in a file, so that any text can be an argument.
typedef struct {
    Strings command;      // with everything expanded
    Strings environment;  // NAME=value
    Strings inputs;       // only so that a change in the list is a change in the recipe
    const char *identity; // likewise: it changes when the program is replaced
    const char *folder;   // absolute, as are the rest
    const char *outdir;
    Strings outputs;
    const char *depfile;  // NULL if the command writes none
    const char *captured; // the output that gets its standard output, or NULL
    const char *record;   // a build product: the list of its side files
    VEC(ViewLink) links;  // to make once it has run
    bool has_views;       // gen/ is not itself on the include path
} Recipe;

typedef struct Generator Generator;
typedef VEC(Generator *) Generators;

struct Generator {
    const char *folder;   // a source path
    Strings command;      // as the manifest gives it
    Strings tool_names;   // in its {tool:NAME} and {file:NAME} words
    Strings inputs;       // source paths
    Strings scripts;      // source paths: other files that the command names
    const char *outdir;   // a build product
    Strings outputs;      // relative to that, as is the depfile
    const char *depfile;  // or NULL
    const char *captured; // likewise
    Strings cc, cflags;   // what {cc} and {cflags} stand for
    bool makes_header;
    bool serves_all;      // it makes a header that no target lists
    Generators producers; // those that make its inputs
    Targets tools;        // its own and its producers'
    Recipe recipe;
};

void recipe_code(Codec *codec, Recipe *recipe);

// One of its private files, as a build product.
const char *generator_private(Arena *arena, const Generator *generator, const char *ending);

// A word that is just `marker` becomes all of `values`. Within a longer word, one value goes in as
// it is, and several are quoted for the shell that such a word is meant for.
Strings generator_substitute(Arena *arena, Strings words, const char *marker, Strings values);

// Fills in the recipe, once the tools have their images.
void generator_expand(Arena *arena, const Model *model, Generator *generator);
