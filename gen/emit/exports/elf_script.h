// Writing version scripts. In every one, the anchors of `keep` stay global.
#pragma once

#include "base/buffer.h"
#include "base/diag.h"
#include "model/model.h"

#define ANCHOR_PATTERN ANCHOR_PREFIX "*"

// A script that exports these mangled names and nothing else.
void elf_script_print(Buffer *out, Strings exported);

// The user's script, changed so that it hides these mangled names too. All else keeps its version.
bool elf_script_amend(Buffer *out, const char *path, Strings hidden, Diags *diags);
