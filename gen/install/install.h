// What a project installs: a tree that holds no path to the sources, the build or itself.
#pragma once

#include "install/contents.h"
#include "manifest/spec.h"

// Fills `contents`, once the project is built. False if two of its files collide.
bool install_gather(const Spec *spec, Contents *contents);
