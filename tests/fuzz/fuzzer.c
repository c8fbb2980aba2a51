// libFuzzer's entry. The variable FUZZ_TARGET picks the parser.
#include "targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const FuzzTarget *target = fuzz_find(getenv("FUZZ_TARGET"));
    if (!target) {
        fputs("set FUZZ_TARGET to the name of a folder in tests/fuzz/corpus\n", stderr);
        abort();
    }
    fuzz_run(target, (Bytes){data, size});
    return 0;
}
