#include "core_export.h"
#include <functional>
#include <iostream>
#include <memory>
struct Item { int value = 1; };
inline int work() {
    std::function<int()> get = [] { return std::make_shared<Item>()->value; };
    try { throw std::runtime_error("x"); } catch (const std::exception &) {}
    std::cout << get();
    return get();
}
CORE_API int core();
