// The edges for umbrellas, links, linker scripts and forwarding DLLs. manifest/artifacts.c decides
// which.
#pragma once

#include "emit/writer.h"

void facades_write(const Writer *writer, const Target *target);
