#include "split/elf/signature.h"

#include "split/elf/flags.h"
#include "split/signature.h"

uint64_t signature_of_content(uint32_t member, uint64_t content)
{
    signature_add_number(&content, member);
    return content;
}

static void add_changes(uint64_t *signature, const ElfMember *member)
{
    signature_add_number(signature, member->changes.count);
    EACH_REF (change, member->changes) {
        uint64_t numbers[] = {change->kind, change->index, (uint64_t)change->number,
                              change->alignment};
        signature_add(signature, numbers, sizeof numbers);
        signature_add_text(signature, change->name);
    }
}

static void add_libraries(uint64_t *signature, const MergedLink *link)
{
    EACH_REF (argument, link->line.arguments)
        if (link_argument_is_input(argument) && !merged_link_carries(link, argument))
            signature_add_text(signature, argument->value);
}

uint64_t signature_sign_parts(const ElfLibrary *library)
{
    Job *job = library->job;
    uint64_t shared = signature_of_link(job, STRINGS(flags_map_file(job->arena, job->link)));
    add_libraries(&shared, library->eager_link);
    add_libraries(&shared, library->lazy_link);
    for (size_t i = 0; i < job->parts.count; i++) {
        JobPart *part = &job->parts.items[i];
        uint64_t signature = shared;
        signature_add_text(&signature, part_note_format(job->arena, &part->record));
        EACH (source, library->parts[i].sources)
            signature_add_text(&signature, source);
        EACH (flag, library->parts[i].flags)
            signature_add_text(&signature, flag);
        signature_add_number(&signature, library->parts[i].imports);
        EACH_REF (symbol, library->parts[i].exports.symbols)
            signature_add_text(&signature, symbol->version);
        EACH (member, part->record.members)
            add_changes(&signature, &library->members.items[member]);
        EACH (member, part->record.members)
            signature += signature_of_content(member, library->members.items[member].content);
        part->record.signature = signature;
    }
    return shared;
}

// A symbol's address matters only in that it may be another's too.
uint64_t signature_of_interface(uint64_t signature, const ElfInterface *interface)
{
    Buffer object = {.arena = &(Arena){0}};
    EACH_REF (symbol, interface->symbols)
        signature_add_text(&signature, symbol->version);
    placeholders_write(&object, interface);
    signature_add(&signature, object.data, object.size);
    arena_free(object.arena);
    return signature;
}
