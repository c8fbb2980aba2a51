#include "import/cmake/document.h"

#include "base/file.h"

static void report(Document *document, unsigned line, const char *fault)
{
    if (document->failed)
        return;
    document->failed = true;
    diag_error(document->diags, (Place){document->path, line}, "malformed CMake File API reply: %s",
               fault);
    diag_help(document->diags, "delete the folder that holds it, and CMake will write it again");
}

void document_fail(Document *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(document, 0, text_vformat(document->arena, format, arguments));
    va_end(arguments);
}

bool document_open(Arena *arena, const char *path, Document *document, Diags *diags)
{
    *document = (Document){.arena = arena, .diags = diags, .path = path};
    Arena scratch = {0};
    size_t size;
    const char *text = file_read(&scratch, path, &size, diags);
    json_error_t error;
    if (text && !(document->root = json_loadb(text, size, 0, &error)))
        report(document, error.line > 0 ? (unsigned)error.line : 0, error.text);
    arena_free(&scratch);
    if (document->root && !json_is_object(document->root)) {
        document_fail(document, "it is not a JSON object");
        document_close(document);
    }
    return document->root != NULL;
}

bool document_close(Document *document)
{
    json_decref(document->root);
    document->root = NULL;
    return !document->failed;
}

static const json_t *member_of_type(Document *document, const json_t *object, const char *key,
                                    json_type type, const char *type_name)
{
    const json_t *value = json_object_get(object, key);
    if (value && json_typeof(value) == type)
        return value;
    document_fail(document, "\"%s\" is missing, or is not %s", key, type_name);
    return NULL;
}

const char *document_string(Document *document, const json_t *object, const char *key)
{
    const json_t *value = member_of_type(document, object, key, JSON_STRING, "a string");
    return value ? text_copy(document->arena, json_string_value(value)) : "";
}

const json_t *document_object(Document *document, const json_t *object, const char *key)
{
    return member_of_type(document, object, key, JSON_OBJECT, "an object");
}

Values document_array(Document *document, const json_t *object, const char *key)
{
    const json_t *array = member_of_type(document, object, key, JSON_ARRAY, "an array");
    Values values = {0};
    for (size_t i = 0; i < json_array_size(array); i++)
        vec_push(document->arena, &values, json_array_get(array, i));
    return values;
}

Values document_list(Document *document, const json_t *object, const char *key)
{
    bool left_out = json_is_object(object) && !json_object_get(object, key);
    return left_out ? (Values){0} : document_array(document, object, key);
}

Strings document_column(Document *document, const json_t *object, const char *key,
                        const char *member)
{
    Strings column = {0};
    Values rows = document_list(document, object, key);
    EACH (row, rows)
        vec_push(document->arena, &column, document_string(document, row, member));
    return column;
}

bool document_index(Document *document, const json_t *object, const char *key, size_t count,
                    size_t *index)
{
    const json_t *value = json_object_get(object, key);
    if (!value)
        return false;
    if (!json_is_integer(value) || (uint64_t)json_integer_value(value) >= count) {
        document_fail(document, "\"%s\" is out of range", key);
        return false;
    }
    *index = (size_t)json_integer_value(value);
    return true;
}
