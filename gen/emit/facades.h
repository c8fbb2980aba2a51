// The edges for umbrellas, links, linker scripts and forwarding DLLs. model/naming.c decides which.
#pragma once

#include "emit/writer.h"

void facades_write(const Writer *writer, const Target *target);
