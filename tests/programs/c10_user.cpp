#include <c10/core/CPUAllocator.h>
#include <c10/core/Device.h>
#include <iostream>
int main() {
    if (!c10::GetCPUAllocator()->allocate(8)) return 1; // a static initialiser registers it
    try { c10::Device("nowhere"); } catch (const c10::Error &) { std::cout << "works"; }
}
