#pragma once

#include "base/output.h"
#include "manifest/spec.h"

// Adds compile_commands.json, for editors and analysers. Launchers are left out of it.
void compile_commands_write(Batch *batch, const Spec *spec);
