// The tables that dyld binds through. Exports are a trie, in which each node is
//
//     size of details, details (flags, address), child count, {edge's text, child's offset}...
//
// Imports are a program of opcodes or, since macOS 12, a table among the chained fixups.
#include "obj/macho/macho.h"

#include "base/buffer.h"
#include "base/map.h"

typedef struct {
    const MachoFile *file;
    Buffer name;
    bool *seen;    // by offset
    size_t budget; // bytes of names yet allowed: shared prefixes must not multiply them without end
} TrieWalk;

static void add_export(TrieWalk *walk, View details)
{
    enum { IS_WEAK = 0x4, IS_REEXPORT = 0x8 };
    const Reading *reading = walk->file->reading;
    uint64_t flags = view_take_leb128(&details),
             address = walk->file->base + view_take_leb128(&details);
    Symbol symbol = {reading_unprefixed(text_copy(reading->arena, buffer_text(&walk->name))),
                     .binding = flags & IS_WEAK ? BINDING_WEAK : BINDING_STRONG,
                     .flags = SYMBOL_DEFINED | SYMBOL_EXPORTED};
    EACH_REF (section, walk->file->sections)
        if (!(flags & IS_REEXPORT) && address - section->address < section->size)
            macho_describe(section, &symbol);
    reading_add_symbol(reading, symbol);
}

static bool walk_trie(TrieWalk *walk, uint64_t offset, unsigned depth)
{
    enum { DEEPEST = 1000 };
    View node = view_from(walk->file->exports, offset);
    size_t length = walk->name.size;
    if (!node.size || walk->seen[offset] || depth == DEEPEST || length > walk->budget)
        return reading_damaged(walk->file->reading);
    walk->seen[offset] = true;
    walk->budget -= length;
    uint64_t size = view_take_leb128(&node);
    if (size)
        add_export(walk, view_slice(node, 0, size));
    node = view_from(node, size);
    for (unsigned children = view_take_byte(&node); children; children--) {
        walk->name.size = length;
        buffer_add(&walk->name, view_take_text(&node));
        if (!walk_trie(walk, view_take_leb128(&node), depth + 1))
            return false;
    }
    return true;
}

void macho_read_exports(const MachoFile *file)
{
    enum { MOST_EXPANSION = 100 };
    Arena *scratch = file->reading->scratch;
    TrieWalk walk = {file,
                     {.arena = scratch},
                     NEW_ARRAY(scratch, bool, file->exports.size),
                     MOST_EXPANSION * file->reading->file.size};
    walk_trie(&walk, 0, 0);
}

typedef struct {
    const char *name;
    uint64_t library; // counted from 1; any other number is for no one library
    bool is_weak;
} DyldImport;

static void add_import(const MachoFile *file, Map *listed, DyldImport import)
{
    if (!map_add(file->reading->scratch, listed, reading_unprefixed(import.name)))
        return;
    Symbol symbol = {reading_unprefixed(text_copy(file->reading->arena, import.name)),
                     .binding = import.is_weak ? BINDING_WEAK : BINDING_STRONG};
    if (file->is_two_level && import.library && import.library <= file->libraries.count)
        symbol.library = file->libraries.items[import.library - 1];
    reading_add_symbol(file->reading, symbol);
}

static void run_opcodes(const MachoFile *file, View program, Map *listed)
{
    enum { LIBRARY = 1, LONG_LIBRARY, SPECIAL_LIBRARY, SYMBOL, BIND = 9, LAST_BIND = 12 };
    enum { THREADED_TABLE_SIZE = 0xd0 };
    static const uint8_t skipped_operands[16] = {[6] = 1, [7] = 1, [8] = 1, [10] = 1, [12] = 2};
    DyldImport import = {.name = ""};
    while (program.size) {
        uint8_t byte = view_take_byte(&program), opcode = byte >> 4, immediate = byte & 0xf;
        if (opcode == LIBRARY || opcode == SPECIAL_LIBRARY)
            import.library = opcode == LIBRARY ? immediate : 0;
        else if (opcode == LONG_LIBRARY)
            import.library = view_take_leb128(&program);
        else if (opcode == SYMBOL)
            import = (DyldImport){view_take_text(&program), import.library, immediate & 1};
        else if (opcode >= BIND && opcode <= LAST_BIND)
            add_import(file, listed, import);
        for (int left = skipped_operands[opcode] + (byte == THREADED_TABLE_SIZE); left; left--)
            view_take_leb128(&program);
    }
}

// An entry packs the library, a weak bit and the name's offset. Wider formats add an addend.
static void read_chained_imports(const MachoFile *file, View header, Map *listed)
{
    enum { PLAIN = 1, WITH_ADDEND = 2 };
    uint32_t format = view_u32(header, 20);
    size_t size = format == PLAIN ? 4 : format == WITH_ADDEND ? 8 : 16;
    unsigned library_bits = size == 16 ? 16 : 8;
    View table = view_table(header, view_u32(header, 8), view_u32(header, 16), size);
    View names = view_from(header, view_u32(header, 12));
    for (size_t i = 0; i < view_count(table, size); i++) {
        uint32_t word = view_u32(table, i * size);
        uint32_t name = size == 16 ? view_u32(table, i * size + 4) : word >> (library_bits + 1);
        add_import(file, listed,
                   (DyldImport){view_text(names, name), word & ((1u << library_bits) - 1),
                                word >> library_bits & 1});
    }
}

void macho_read_imports(const MachoFile *file)
{
    Map listed = {0};
    EACH_REF (symbol, file->reading->object->symbols)
        map_add(file->reading->scratch, &listed, symbol->name);
    run_opcodes(file, file->bindings, &listed);
    run_opcodes(file, file->lazy_bindings, &listed);
    if (file->fixups.size)
        read_chained_imports(file, file->fixups, &listed);
}
