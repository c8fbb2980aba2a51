#pragma once

#include "model/model.h"

// As manifests and toolchains spell it: "c", "cxx", "cuda", "hip" or "asm".
const char *language_key(Language language);

// As people spell it.
const char *language_title(Language language);

// Judges by the file's extension. False if it is no source.
bool language_of(const char *path, Language *language);
bool language_is_header(const char *path);

// Whether it is either a header or a source.
bool language_is_code(const char *path);
