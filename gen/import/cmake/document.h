// One JSON file of a File API reply. Reading what is absent or of the wrong type reports the file
// once and yields an empty value, so that a reader asks for all it wants and checks at the end.
#pragma once

#include <jansson.h>

#include "base/diag.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    const char *path;
    json_t *root;
    bool failed;
} Document;

typedef VEC(const json_t *) Values;

bool document_open(Arena *arena, const char *path, Document *document, Diags *diags);

// Frees the values; strings that were read remain. Returns whether all was as expected.
bool document_close(Document *document);

void document_fail(Document *document, const char *format, ...) PRINTF_LIKE(2);

// The member `key` of `object`, which must be there.
const char *document_string(Document *document, const json_t *object, const char *key);
const json_t *document_object(Document *document, const json_t *object, const char *key);
Values document_array(Document *document, const json_t *object, const char *key);

// An array that CMake leaves out when it is empty.
Values document_list(Document *document, const json_t *object, const char *key);

// The string `member` of each object in such an array.
Strings document_column(Document *document, const json_t *object, const char *key,
                        const char *member);

// Reads an index into `count` things. False if it is absent, or wrong.
bool document_index(Document *document, const json_t *object, const char *key, size_t count,
                    size_t *index);
