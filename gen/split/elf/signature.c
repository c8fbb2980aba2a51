#include "split/elf/signature.h"

#include "base/file.h"
#include "base/system.h"
#include "base/version.h"
#include "model/runtime_library.h"
#include "split/elf/flags.h"

static void add_number(uint64_t *signature, uint64_t number)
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
            add_number(signature, (uint64_t)symbol->flags << 8 | symbol->kind);
        }
    }
}

static uint64_t shared_signature(const Job *job)
{
    const MergedLink *link = job->link;
    uint64_t signature = link->node->linker;
    signature_add_text(&signature, CLEAVE_VERSION);
    signature_add_text(&signature, system_variable("LD_RUN_PATH"));
    signature_add_text(&signature, link->line.program);
    EACH_REF (argument, link->line.arguments) {
        if (link_argument_is_input(argument) && map_get(&link->carried, argument->value))
            continue;
        EACH (word, argument->words)
            signature_add_text(&signature, word);
        const char *word = vec_last(argument->words), *equals = strchr(word, '=');
        const char *value = argument->value ? argument->value : equals ? equals + 1 : NULL;
        // Any flag may name a file that the linker reads, but for those that it writes.
        if (value && argument->kind != ARGUMENT_OUTPUT && !link_argument_is_input(argument) &&
            value != link->line.depfile && value != link->line.soname &&
            !text_equal(value, flags_map_file(job->arena, link)))
            add_file(&signature, value);
    }
    EACH (edge, link->node->links)
        if (!edge.node->is_archive)
            add_outside(&signature, edge.node);
    EACH_REF (part, job->parts)
        signature_add_text(&signature, part->file_name);
    return signature;
}

static void add_member(uint64_t *signature, const ElfMember *member)
{
    add_number(signature, member->signature);
    EACH_REF (change, member->changes) {
        uint64_t numbers[] = {change->kind, change->index, (uint64_t)change->number,
                              change->alignment};
        signature_add(signature, numbers, sizeof numbers);
        signature_add_text(signature, change->name);
    }
}

uint64_t signature_sign_parts(const ElfLibrary *library)
{
    Job *job = library->job;
    uint64_t shared = shared_signature(job);
    for (size_t i = 0; i < job->parts.count; i++) {
        JobPart *part = &job->parts.items[i];
        uint64_t signature = shared;
        signature_add_text(&signature, record_format(job->arena, &part->record));
        signature_add_text(&signature, library->parts[i].runtime);
        add_number(&signature, library->parts[i].imports);
        EACH_REF (symbol, library->parts[i].exports.symbols)
            signature_add_text(&signature, symbol->version);
        EACH (member, part->members)
            add_member(&signature, &library->members.items[member]);
        part->record.signature = signature;
    }
    return shared;
}

// Where a symbol lies matters only if another lies there too. Nothing records a function's size.
uint64_t signature_of_interface(uint64_t signature, const ElfInterface *interface)
{
    Buffer object = {.arena = &(Arena){0}};
    ElfInterface same = {.machine = interface->machine};
    EACH (symbol, interface->symbols) {
        signature_add_text(&signature, symbol.version);
        symbol.size = symbol.storage == STORAGE_CODE ? 0 : symbol.size;
        vec_push(object.arena, &same.symbols, symbol);
    }
    placeholders_write(&object, &same);
    signature_add(&signature, object.data, object.size);
    arena_free(object.arena);
    return signature;
}
