#pragma once

#include "install/contents.h"
#include "install/interface.h"

// Adds lib/pkgconfig/NAME.pc.
void pkg_config_add(Contents *contents, const Model *model, const Interface *interface);
