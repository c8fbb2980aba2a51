#include <fmt/os.h>

int main()
{
    return fmt::getpagesize() == 0;
}
