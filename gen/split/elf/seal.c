#include "split/elf/seal.h"

#include "base/file.h"
#include "base/output.h"
#include "obj/elf/filter.h"

#define KEY_FORMAT "PART_%04zu_OF_BUILD_"
#define KEY_LENGTH strlen("PART_0000_OF_BUILD_")

static const char *version_of(const ElfLibrary *library, size_t part, uint64_t signature)
{
    return text_format(library->job->arena, KEY_FORMAT SEAL_SIGNATURE_FORMAT "%s", part, signature,
                       library->suffix);
}

static const char *symbol_of(const ElfLibrary *library, size_t part)
{
    return text_format(library->job->arena, "seal_%zu%s", part, library->suffix);
}

static void add_version(Arena *arena, ElfInterface *interface, const char *version)
{
    Strings versions = {0};
    vec_append(arena, &versions, interface->versions);
    vec_push(arena, &versions, version);
    interface->versions = versions;
}

void seal_part(ElfLibrary *library, size_t part)
{
    Arena *arena = library->job->arena;
    ElfInterface *stub = &library->parts[part].stub;
    add_version(arena, &library->parts[part].exports,
                version_of(library, part, library->job->parts.items[part].record.signature));
    add_version(arena, stub, version_of(library, part, 0));
    vec_push(arena, &stub->symbols, placeholder_like(NULL, symbol_of(library, part)));
    vec_last(stub->symbols).version = vec_last(stub->versions);
}

void seal_umbrella_interface(const ElfLibrary *library, ElfInterface *interface)
{
    vec_filter(&interface->versions, version, !text_ends(version, library->suffix));
    for (size_t part = 0; part < library->job->eager_count; part++)
        vec_push(library->job->arena, &interface->symbols,
                 placeholder_optional(symbol_of(library, part)));
}

bool seal_umbrella(const ElfLibrary *library, const char *linked, const char *copy)
{
    enum { EXECUTABLE = 0755 };
    const Job *job = library->job;
    Strings versions = {0};
    for (size_t part = 0; part < job->eager_count; part++)
        vec_push(job->arena, &versions,
                 version_of(library, part, job->parts.items[part].record.signature));
    Buffer bytes = {.arena = job->arena};
    bytes.data = file_read(job->arena, linked, &bytes.size, job->diags);
    if (!bytes.data || !filter_require(linked, &bytes, versions, KEY_LENGTH, job->diags))
        return false;
    Batch batch = {.arena = job->arena, .diags = job->diags};
    batch_add_exact(&batch, copy, bytes.data, bytes.size, EXECUTABLE);
    return batch_commit(&batch);
}
