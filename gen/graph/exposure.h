// Which of an image's definitions it exports.
#pragma once

#include "graph/graph.h"

// For each of the node's definitions, whether its target's `exports` match it.
const bool *exposure_listed(Arena *arena, const Node *node);

// Whether `user` exports nothing that it takes from the archive, as under --exclude-libs.
bool exposure_is_private_archive(const Node *user, const Node *archive);

// For a node that has just been linked. Computed visibility starts out exporting all that it can.
void exposure_decide(Arena *arena, const Model *model, Node *node);

// Once every import has its provider: hides what computed visibility turns out not to need.
void exposure_trim(Arena *arena, Node *node);
