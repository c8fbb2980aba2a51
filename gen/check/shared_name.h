// Names that several images of one process may each export without fault.
#pragma once

#include "model/platform.h"

bool shared_name_is_meant(const PlatformRules *rules, const char *name);
