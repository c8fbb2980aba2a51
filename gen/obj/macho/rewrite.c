// A copy is the original with a new symbol table at its end. No symbol changes its index.
#include "obj/macho/rewrite.h"

#include "base/file.h"
#include "base/lists.h"
#include "base/map.h"
#include "obj/macho/macho.h"

enum { ENTRY_SIZE = 16, FLAGS_AT = 64, NAME_SIZE = 16, TABLES_AT = 8 };

typedef struct {
    const MachoFile *file;
    MachoRewrite *rewrite;
    Buffer *out, symbols, strings;
    size_t start;      // of the copy, in `out`
    uint32_t *remains; // by symbol: the one that now marks its definition, or NONE
} MachoRewriter;

static size_t place_of(const MachoRewriter *rewriter, View view)
{
    return rewriter->start + (size_t)(view.data - rewriter->file->reading->file.data);
}

static void set_entry(MachoRewriter *rewriter, size_t index, const MachoEntry *entry)
{
    size_t at = index * ENTRY_SIZE;
    buffer_set_number(&rewriter->symbols, at, rewriter->strings.size, 4);
    buffer_set_number(&rewriter->symbols, at + 4, entry->type, 1);
    buffer_set_number(&rewriter->symbols, at + 5, entry->section, 1);
    buffer_set_number(&rewriter->symbols, at + 6, entry->details, 2);
    buffer_set_number(&rewriter->symbols, at + 8, entry->value, 8);
    buffer_add_bytes(&rewriter->strings, entry->name, strlen(entry->name) + 1);
}

static uint32_t add_entry(MachoRewriter *rewriter, const MachoEntry *entry)
{
    size_t index = rewriter->symbols.size / ENTRY_SIZE;
    buffer_add_number(&rewriter->symbols, 0, ENTRY_SIZE);
    set_entry(rewriter, index, entry);
    return (uint32_t)index;
}

static void list_export(MachoRewriter *rewriter, const MachoEntry *entry)
{
    MachoRewrite *rewrite = rewriter->rewrite;
    Symbol described = {0};
    macho_describe(&rewriter->file->sections.items[entry->section], &described);
    vec_push(rewrite->arena, rewrite->stub,
             (StubSymbol){text_copy(rewrite->arena, entry->name),
                          entry->section && entry->details & MACHO_WEAK_DEFINITION,
                          described.kind == SYMBOL_THREAD_DATA});
}

// A copy that lost stays, under a name by which its part keeps just one.
static void leave_behind(MachoRewriter *rewriter, size_t index, MachoEntry entry)
{
    entry.name = text_concat(rewriter->strings.arena, entry.name, PRIVATE_NAME_MARK "unused");
    entry.type |= MACHO_PRIVATE;
    entry.details = (entry.details | MACHO_WEAK_DEFINITION) & (uint16_t)~MACHO_WEAK_REFERENCE;
    rewriter->remains[index] = add_entry(rewriter, &entry);
}

static void change_symbol(MachoRewriter *rewriter, size_t index)
{
    const MachoRewrite *rewrite = rewriter->rewrite;
    MachoEntry entry = macho_entry(rewriter->file, index);
    if (!*entry.name || !(entry.type & MACHO_EXTERNAL))
        return;
    Fate fate = rewrite->fate_of(rewrite->context, reading_unprefixed(entry.name));
    if (fate.kind == FATE_SAME)
        return;
    if (fate.kind == FATE_IMPORT && entry.section)
        leave_behind(rewriter, index, entry);
    if (fate.suffix)
        entry.name = text_concat(rewriter->strings.arena, entry.name, fate.suffix);
    if (fate.kind == FATE_IMPORT || (!(entry.type & MACHO_PLACE) && !entry.value)) {
        entry = (MachoEntry){entry.name, .type = MACHO_EXTERNAL};
    } else if (fate.kind == FATE_HIDE) {
        entry.type |= MACHO_PRIVATE;
    } else {
        entry.type &= (uint8_t)~MACHO_PRIVATE;
        entry.details &= (uint16_t)~MACHO_WEAK_REFERENCE;
        list_export(rewriter, &entry);
    }
    set_entry(rewriter, index, &entry);
}

// Unwinding and debugging information is about the code that is here.
static void follow_remains(MachoRewriter *rewriter, const MachoSection *section,
                           size_t symbol_count)
{
    for (size_t i = 0; i < view_count(section->relocations, MACHO_RELOCATION_SIZE); i++) {
        View relocation = view_record(section->relocations, i, MACHO_RELOCATION_SIZE);
        uint32_t info = view_u32(relocation, 4), symbol = info & MACHO_TARGET_MASK;
        if (info & MACHO_IS_SYMBOL && symbol < symbol_count && rewriter->remains[symbol] != NONE)
            buffer_set_number(rewriter->out, place_of(rewriter, relocation) + 4,
                              rewriter->remains[symbol], 3);
    }
}

static void take_hooks(MachoRewriter *rewriter, size_t index, bool finalizes)
{
    MachoRewrite *rewrite = rewriter->rewrite;
    const MachoSection *section = &rewriter->file->sections.items[index];
    static const char name[NAME_SIZE] = "__cleave_hooks";
    size_t header = place_of(rewriter, section->header);
    memcpy(rewriter->out->data + header, name, sizeof name);
    buffer_set_number(rewriter->out, header + FLAGS_AT, 0, 1);
    MachoEntry entry = {text_format(rewrite->arena, "%s.%zu", rewrite->hook_prefix, index),
                        MACHO_IN_SECTION | MACHO_EXTERNAL, 0, index, section->address};
    add_entry(rewriter, &entry);
    list_export(rewriter, &entry);
    vec_push(rewrite->arena, &rewrite->hooks,
             (HookList){entry.name, section->size / sizeof(uint64_t), finalizes});
}

static void append_tables(MachoRewriter *rewriter)
{
    Buffer *out = rewriter->out;
    buffer_add_number(out, 0, -(out->size - rewriter->start) % 8);
    size_t at = out->size - rewriter->start;
    uint64_t fields[] = {at, rewriter->symbols.size / ENTRY_SIZE, at + rewriter->symbols.size,
                         rewriter->strings.size};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        buffer_set_number(out,
                          place_of(rewriter, rewriter->file->symbol_command) + TABLES_AT + 4 * i,
                          fields[i], 4);
    buffer_add_bytes(out, rewriter->symbols.data, rewriter->symbols.size);
    buffer_add_bytes(out, rewriter->strings.data, rewriter->strings.size);
}

static void rewrite_file(MachoRewriter *rewriter)
{
    const MachoFile *file = rewriter->file;
    size_t count = view_count(file->symbols, ENTRY_SIZE);
    buffer_add_bytes(&rewriter->symbols, file->symbols.data, file->symbols.size);
    buffer_add_bytes(&rewriter->strings, file->strings.data, file->strings.size);
    buffer_add_char(&rewriter->strings, '\0');
    rewriter->remains = numbers_filled(rewriter->strings.arena, count, NONE);
    for (size_t i = 0; i < count; i++)
        change_symbol(rewriter, i);
    for (size_t i = 1; i < file->sections.count; i++) {
        const MachoSection *section = &file->sections.items[i];
        uint32_t type = section->flags & MACHO_SECTION_TYPE;
        if (macho_describes_code(section))
            follow_remains(rewriter, section, count);
        else if (type == MACHO_INITIALIZERS || type == MACHO_FINALIZERS)
            take_hooks(rewriter, i, type == MACHO_FINALIZERS);
    }
    append_tables(rewriter);
}

bool macho_rewrite(Buffer *out, const char *name, Bytes bytes, MachoRewrite *rewrite, Diags *diags)
{
    Arena scratch = {0};
    const Reading *reading = reading_alone(&scratch, name, bytes, diags);
    MachoFile file;
    MachoRewriter rewriter = {&file,     rewrite, out, {.arena = &scratch}, {.arena = &scratch},
                              out->size, NULL};
    buffer_add_bytes(out, bytes.data, bytes.size);
    bool is_whole = macho_open(reading, &file) && !*reading->file.damaged;
    if (is_whole && file.symbol_command.size)
        rewrite_file(&rewriter);
    is_whole &= !*reading->file.damaged;
    arena_free(&scratch);
    return is_whole || diag_error(diags, IN_FILE(name), "this Mach-O file is damaged or truncated");
}

void macho_write_stub(Buffer *out, const Stub *stub)
{
    Map listed = {0};
    EACH (symbol, *stub) {
        if (!map_add(out->arena, &listed, symbol.name))
            continue;
        const char *name = text_escape(out->arena, symbol.name, "\"");
        buffer_printf(out, "%s\n.globl \"%s\"\n\"%s\": .quad 0, 0, 0\n",
                      symbol.is_thread_local ? ".tlv" : ".data", name, name);
        if (symbol.is_weak)
            buffer_printf(out, ".weak_definition \"%s\"\n", name);
    }
    buffer_add(out, ".data\n");
}

const char *macho_read_note(Arena *arena, const char *path)
{
    enum { OFFSET_AT = 48 };
    Arena scratch = {0};
    Bytes bytes;
    const char *note = NULL;
    if (file_map(&scratch, path, &bytes, NULL) && macho_detect(bytes)) {
        const Reading *reading = reading_alone(&scratch, path, bytes, NULL);
        MachoFile file;
        if (macho_open(reading, &file))
            EACH_REF (section, file.sections)
                if (text_equal(section->name, MACHO_NOTE_SECTION))
                    note = view_copy_text(arena, view_slice(reading->file,
                                                            view_u32(section->header, OFFSET_AT),
                                                            section->size));
    }
    arena_free(&scratch);
    return note;
}
