#pragma once

#include "install/contents.h"
#include "install/interface.h"

// Adds pkgconfig/NAME.pc in the folder for libraries.
void pkg_config_add(Contents *contents, const Spec *spec, const Interface *interface);
