// The edges that lead up to objects.
#pragma once

#include "emit/writer.h"

// One rule holds the flags for many edges, which keeps the file small and quick to load.
void compiling_write_rule(const Writer *writer, const Compile *compile);

void compiling_write_generators(Writer *writer);
void compiling_write_target(const Writer *writer, const Target *target, bool *rule_written);
