// A command that makes files at build time.
#pragma once

#include "base/codec.h"
#include "model/model.h"

// What running it takes. Ninja passes this in a file, so that any text can be an argument.
typedef struct {
    Strings command;     // with everything expanded
    Strings environment; // NAME=value
    Strings inputs;      // only so that a change in the list is a change in the recipe
    const char *folder;  // absolute, as are the rest
    Strings outputs;
    const char *depfile; // NULL if the command writes none
} Recipe;

typedef struct Generator Generator;
typedef VEC(Generator *) Generators;

struct Generator {
    Place place;
    const char *folder;  // a source path
    Strings command;     // as the manifest gives it
    Strings tool_names;  // in its {tool:NAME} words
    Strings inputs;      // source paths
    Strings scripts;     // source paths: other files that the command names
    Strings outputs;     // relative to the build folder's gen/, as is the depfile
    const char *depfile; // or NULL
    bool makes_header;
    Generators producers; // those that make its inputs
    Targets tools;        // its own and its producers'
    Recipe recipe;
};

void recipe_code(Codec *codec, Recipe *recipe);

// Fills in the recipe, once the tools have their images.
void generator_expand(Arena *arena, const Model *model, Generator *generator);
