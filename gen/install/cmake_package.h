#pragma once

#include "install/contents.h"
#include "install/interface.h"

// Adds lib/cmake/PROJECT/, which gives find_package a target PROJECT::NAME for each library.
void cmake_package_add(Contents *contents, const Spec *spec, Interfaces interfaces);
