#include "x.h"

Function *core_address() { return heavy_answer; }
int core_call() { return heavy_answer() + fill(1); }
