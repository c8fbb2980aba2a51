#include "c10d/Collectives.h"

#include "ATen/Operators.h"

void c10d::all_reduce(std::vector<c10::Tensor> &ranks) {
    for (size_t rank = 1; rank < ranks.size(); rank++)
        ranks[0] = at::add(ranks[0], ranks[rank]);
    for (size_t rank = 1; rank < ranks.size(); rank++)
        ranks[rank] = ranks[0];
}
