#include <c10/core/DispatchKey.h>
#include <c10/mobile/CPUCachingAllocator.h>
#include <c10/mobile/CPUProfilingAllocator.h>
#include <c10/util/StringUtil.h>

#include <iostream>

int main()
{
    c10::GetThreadLocalAllocationPlanner();
    c10::GetThreadLocalCachingAllocator();
    c10::GetThreadLocalProfilingAllocator();
    c10::toBackendComponent(c10::DeviceType::CPU);
    std::cout << c10::SourceLocation{};
}
