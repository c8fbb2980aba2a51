#pragma once

#include "base/buffer.h"
#include "model/model.h"

// Says what the target makes and links, and how its export macro and public headers were chosen.
void explain_target(Buffer *out, const Target *target);
