#include "split/signature.h"

#include "base/file.h"
#include "base/system.h"
#include "base/version.h"
#include "model/runtime_library.h"

void signature_add(uint64_t *signature, const void *data, size_t size)
{
    uint64_t pair[] = {*signature, text_hash(data, size)};
    *signature = text_hash(pair, sizeof pair);
}

void signature_add_text(uint64_t *signature, const char *text)
{
    signature_add(signature, text, text ? strlen(text) + 1 : 0);
}

void signature_add_number(uint64_t *signature, uint64_t number)
{
    signature_add(signature, &number, sizeof number);
}

static void add_file(uint64_t *signature, const char *path)
{
    Arena scratch = {0};
    Bytes bytes;
    if (!file_is_special(path) && file_map(&scratch, path, &bytes, NULL))
        signature_add(signature, bytes.data, bytes.size);
    arena_free(&scratch);
}

// Of a shared library, a link takes only the names.
static void add_outside(uint64_t *signature, const Node *library)
{
    signature_add_text(signature, library->name);
    if (runtime_library_is_per_image(library->path)) {
        add_file(signature, library->path);
        return;
    }
    EACH (unit, library->units) {
        signature_add_text(signature, unit->object->soname);
        EACH_REF (symbol, unit->object->symbols) {
            signature_add_text(signature, symbol->name);
            signature_add_text(signature, symbol->version);
            signature_add_number(signature, (uint64_t)symbol->flags << 8 | symbol->kind);
        }
    }
}

uint64_t signature_of_command(const MergedLink *link, Strings written)
{
    uint64_t signature = 0;
    signature_add_text(&signature, CLEAVE_VERSION);
    signature_add_text(&signature, system_variable("LD_RUN_PATH"));
    signature_add_text(&signature, system_variable("CLEAVE_LINKER")); // a manifest's build sets it
    signature_add_text(&signature, link->line.program);
    EACH_REF (argument, link->line.arguments) {
        if (merged_link_carries(link, argument))
            continue;
        EACH (word, argument->words)
            signature_add_text(&signature, word);
        const char *word = vec_last(argument->words), *equals = strchr(word, '=');
        const char *value = argument->value ? argument->value : equals ? equals + 1 : NULL;
        // A flag's value may be a file that the linker reads. Leave out those that it writes.
        if (value && argument->kind != ARGUMENT_OUTPUT && !link_argument_is_input(argument) &&
            value != link->line.depfile && value != link->line.soname &&
            !strings_contain(written, value))
            add_file(&signature, value);
    }
    EACH (script, link->inputs.scripts)
        add_file(&signature, script);
    return signature;
}

uint64_t signature_of_link(const Job *job, Strings written)
{
    const MergedLink *link = job->link;
    uint64_t signature = signature_of_command(link, written);
    signature_add_number(&signature, link->node->linker);
    EACH (edge, link->node->links)
        if (!edge.node->is_archive)
            add_outside(&signature, edge.node);
    signature_add_number(&signature, job->eager_count);
    EACH_REF (part, job->parts)
        signature_add_text(&signature, part->file_name);
    return signature;
}
