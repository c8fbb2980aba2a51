// The link that a command would do: the reference that its split must equal.
#pragma once

#include "graph/link_inputs.h"

typedef struct {
    Strings command;
    const char *folder; // where it runs: absolute
    LinkLine line;
    const char *output; // as written
    const char *name;   // by which programs load it: its soname, or else its file's name
    Strings compiler;   // the driver, with only the flags that choose a machine
    bool is_microsoft;  // there is no driver: the program is lld-link or link.exe
    Map source_of;      // by the real path of an object that sources_compile made

    const Model *model; // once its inputs are found
    LinkInputs inputs;

    const Graph *graph;
    const Node *node;
    Units units;    // the objects and archive members that it takes, in the linker's order
    Map carried;    // a set: the arguments, by value, whose files the splitter takes apart
    Map versioning; // a set: the same, of the linker scripts that only stand for version scripts
    Strings mixed_scripts; // those that give objects or versions, and more besides
    Map beside_imports;    // a set: what the real members of import libraries define
} MergedLink;

// Reads only the command, which is not empty.
MergedLink merged_link_parse(Arena *arena, Strings command, const char *folder);

// Asks the driver which files it would read.
bool merged_link_find_inputs(Arena *arena, MergedLink *link, Diags *diags);

#define READ_FOR_SPLIT ((ReadOptions){.borrows = true, .links_only = true})

// Finds its files, unless that is done, reads them, and resolves their symbols.
bool merged_link_resolve(Arena *arena, MergedLink *link, unsigned threads, Diags *diags);

// A resolved link has an edge for each of its input files.
static inline const Edge *merged_link_edge(const MergedLink *link, size_t input)
{
    return &link->node->links.items[input];
}

// Appends `*next` to `members`, and moves it on to where its file is named again.
bool merged_link_note_taken(Arena *arena, const MergedLink *link, InputMember *next,
                            InputMembers *members, Diags *diags);

// Whether a resolved link has the units that the linker has chosen, in its order.
bool merged_link_foresaw(const MergedLink *link, LinkChoices choices);

// Makes it so.
bool merged_link_adopt(Arena *arena, MergedLink *link, LinkChoices choices, Diags *diags);

// Whether the splitter takes apart the files that the argument names.
static inline bool merged_link_carries(const MergedLink *link, const LinkArgument *argument)
{
    return link_argument_is_input(argument) && map_get(&link->carried, argument->value);
}

// A copy with other arguments, from which to make commands.
const MergedLink *merged_link_with(Arena *arena, const MergedLink *link, LinkArguments arguments);

// Whether its loader honours DT_AUXILIARY, as glibc's does and musl's does not.
static inline bool merged_link_has_filters(const MergedLink *link)
{
    return graph_find(link->graph, "gnu_get_libc_version");
}

// The set of a DLL's exports, which its objects need not mark. NULL for any other format.
const Map *merged_link_listed_exports(Arena *arena, const MergedLink *link);

// Reports what would stop the merged link and no part's: a symbol that two units define, or one
// that --require-defined names and nothing defines.
bool merged_link_would_succeed(const MergedLink *link, Diags *diags);

// The command for an unsplit link: the user's, plus any flags that move GPU code out of the span.
bool merged_link_command(Arena *arena, const MergedLink *link, Strings *command, Diags *diags);
