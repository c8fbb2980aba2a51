#include <leveldb/env.h>

int main()
{
    leveldb::Log(nullptr, "text");
}
