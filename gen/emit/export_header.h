#pragma once

#include "base/output.h"
#include "manifest/spec.h"

// Adds a header for each library and part that does not bring its own.
void export_headers_write(Batch *batch, const Spec *spec);
