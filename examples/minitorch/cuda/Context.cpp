#include "Context.h"

#include "c10/Error.h"

at::cuda::Grid at::cuda::grid_for(size_t count) {
    constexpr unsigned threads = 256;
    return {static_cast<unsigned>(count / threads + 1), threads};
}

void at::cuda::fail(const char *reason) {
    throw c10::Error(std::string("CUDA: ") + reason);
}
