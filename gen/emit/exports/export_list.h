// The list that tells a linker what one image exports: a version script, a .def file, or a Mach-O
// exported-symbols list. The symbol graph decides what is on it.
#pragma once

#include "base/buffer.h"
#include "model/model.h"

// Reads the summaries that it needs: every image's under computed visibility, none to pass on a
// version script, and otherwise those of the image and what it links.
bool export_list_print(Buffer *out, const Model *model, Image *image, Diags *diags);
