// Putting classes of nodes in order, each after those that it uses, even if they form cycles.
#pragma once

#include "plan/hypergraph.h"
#include "plan/random.h"

// A place for each class, such that few nodes need change class to leave no cycle. Where the
// dependencies allow several orders, any may come. A node of class NONE is left out.
uint32_t *order_classes(Arena *arena, const Hypergraph *graph, const uint32_t *class_of,
                        uint32_t class_count, Random *random);

typedef enum { BY_LOWERING, BY_RAISING, BY_EITHER } OrderRepair;

// Moves nodes until none is in a lower part than one that it uses. A node whose part is NONE goes
// as low as it can.
void order_repair(const Hypergraph *graph, OrderRepair repair, uint32_t *part_of);
