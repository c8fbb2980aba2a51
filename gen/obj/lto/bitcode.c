// Beside its module, a bitcode file carries a symbol table made for linkers (LLVM's irsymtab) and
// the strings that both point into. The table says all that we need, except which variables are
// constant: that comes from the module's own records.
#include "obj/lto/lto.h"

#include "base/map.h"
#include "obj/coff/coff.h"
#include "obj/lto/bitstream.h"

enum { BLOCK_MODULE = 8, BLOCK_STRINGS = 23, BLOCK_SYMBOLS = 25 };
enum { MODULE_VARIABLE = 7, FIELD_NAME = 1, FIELD_NAME_SIZE = 2, FIELD_IS_CONSTANT = 4 };
enum { HEADER_SYMBOLS = 28, HEADER_TRIPLE = 44, HEADER_DIRECTIVES = 60, OLDEST_VERSION = 2 };
enum { ENTRY_SIZE = 24, ENTRY_IR_NAME = 8, ENTRY_FLAGS = 20 };
enum {
    FLAG_VISIBILITY = 3,
    VISIBILITY_HIDDEN = 1,
    FLAG_UNDEFINED = 1 << 3,
    FLAG_WEAK = 1 << 4,
    FLAG_COMMON = 1 << 5,
    FLAG_THREAD = 1 << 8,
    FLAG_GLOBAL = 1 << 10,
    FLAG_COMPILER_ONLY = 1 << 11,
    FLAG_EXECUTABLE = 1 << 13,
};

typedef struct {
    const Reading *reading;
    View strings, symbols;
    VEC(BitstreamRecord) variables; // those that are not constant
    Map writable;                   // their names
    bool has_constructors, has_boilerplate;
    size_t initialized_variables;
} Bitcode;

static bool is_wrapped(Bytes bytes)
{
    return BYTES_START(bytes, "\xDE\xC0\x17\x0B");
}

bool bitcode_detect(Bytes bytes)
{
    return BYTES_START(bytes, "BC\xC0\xDE") || is_wrapped(bytes);
}

static void read_blocks(Bitcode *bitcode, View file)
{
    Arena *scratch = bitcode->reading->scratch;
    Bitstream top = bitstream_open(scratch, view_from(file, 4)), block;
    while (bitstream_next_block(&top, &block)) {
        uint64_t id = block.block_id;
        if (id != BLOCK_MODULE && id != BLOCK_STRINGS && id != BLOCK_SYMBOLS)
            continue;
        for (BitstreamRecord record; bitstream_next_record(&block, &record);) {
            if (id == BLOCK_STRINGS)
                bitcode->strings = record.blob;
            else if (id == BLOCK_SYMBOLS)
                bitcode->symbols = record.blob;
            else if (record.fields[0] == MODULE_VARIABLE && !(record.fields[FIELD_IS_CONSTANT] & 1))
                vec_push(scratch, &bitcode->variables, record);
        }
    }
    EACH_REF (variable, bitcode->variables) {
        View name = view_slice(bitcode->strings, variable->fields[FIELD_NAME],
                               variable->fields[FIELD_NAME_SIZE]);
        map_add(scratch, &bitcode->writable, view_copy_text(scratch, name));
    }
}

// The string whose offset and size are at `at`.
static View string_at(const Bitcode *bitcode, View record, size_t at)
{
    return view_slice(bitcode->strings, view_u32(record, at), view_u32(record, at + 4));
}

static void read_triple(const Bitcode *bitcode)
{
    Object *object = bitcode->reading->object;
    char *triple = view_copy_text(bitcode->reading->arena,
                                  string_at(bitcode, bitcode->symbols, HEADER_TRIPLE));
    object->format = strstr(triple, "-windows")  ? FORMAT_COFF
                     : strstr(triple, "-apple-") ? FORMAT_MACHO
                                                 : FORMAT_ELF;
    triple[strcspn(triple, "-")] = '\0';
    object->arch = text_equal(triple, "arm64") ? "aarch64" : triple;
}

static Symbol describe(const Bitcode *bitcode, View entry, const char *ir_name)
{
    const Object *object = bitcode->reading->object;
    uint32_t flags = view_u32(entry, ENTRY_FLAGS);
    Symbol symbol = {.name = view_copy_text(bitcode->reading->arena, string_at(bitcode, entry, 0)),
                     .kind = flags & FLAG_EXECUTABLE ? SYMBOL_FUNCTION
                             : flags & FLAG_THREAD   ? SYMBOL_THREAD_DATA
                                                     : SYMBOL_DATA,
                     .binding = !(flags & FLAG_GLOBAL) ? BINDING_LOCAL
                                : flags & FLAG_COMMON  ? BINDING_COMMON
                                : flags & FLAG_WEAK    ? BINDING_WEAK
                                                       : BINDING_STRONG};
    if (object->format == FORMAT_MACHO)
        symbol.name = reading_unprefixed(symbol.name);
    if (object->format == FORMAT_COFF)
        coff_undecorate(object, &symbol);
    if (flags & FLAG_UNDEFINED)
        return symbol;
    symbol.flags |= SYMBOL_DEFINED;
    if (flags & FLAG_GLOBAL && (flags & FLAG_VISIBILITY) != VISIBILITY_HIDDEN &&
        object->format != FORMAT_COFF)
        symbol.flags |= SYMBOL_EXPORTED;
    if (map_get(&bitcode->writable, ir_name))
        symbol.flags |= SYMBOL_WRITABLE;
    return symbol;
}

// With no code to follow, only the names tell whether the constructors are the user's.
static void note_initializer_name(Bitcode *bitcode, const char *ir_name)
{
    bitcode->has_constructors |= text_equal(ir_name, "llvm.global_ctors");
    bitcode->has_boilerplate |= text_equal(ir_name, "_ZStL8__ioinit") ||
                                strstr(ir_name, "module_ctor") || strstr(ir_name, "__llvm_gcov_");
    bitcode->initialized_variables += text_starts(ir_name, "__cxx_global_var_init");
}

static void read_symbols(Bitcode *bitcode)
{
    const Reading *reading = bitcode->reading;
    View header = bitcode->symbols;
    View table = view_table(header, view_u32(header, HEADER_SYMBOLS),
                            view_u32(header, HEADER_SYMBOLS + 4), ENTRY_SIZE);
    for (size_t i = 0; i < view_count(table, ENTRY_SIZE); i++) {
        View entry = view_record(table, i, ENTRY_SIZE);
        const char *ir_name =
            view_copy_text(reading->scratch, string_at(bitcode, entry, ENTRY_IR_NAME));
        note_initializer_name(bitcode, ir_name);
        Symbol symbol = describe(bitcode, entry, ir_name);
        reading_split_version(reading, &symbol);
        if (!(view_u32(entry, ENTRY_FLAGS) & FLAG_COMPILER_ONLY))
            reading_add_symbol(reading, symbol);
    }
    reading->object->has_initializer =
        bitcode->has_constructors &&
        (!bitcode->has_boilerplate || bitcode->initialized_variables > 1);
}

bool bitcode_read(const Reading *reading)
{
    reading->object->has_lto_code = true;
    View file = reading->file, nothing = view_slice(file, 0, 0);
    if (is_wrapped(view_bytes(file)))
        file = view_slice(file, view_u32(file, 8), view_u32(file, 12));
    Bitcode bitcode = {reading, nothing, nothing, .has_constructors = false};
    read_blocks(&bitcode, file);
    if (*file.damaged)
        return false;
    if (!bitcode.symbols.size || view_u32(bitcode.symbols, 0) < OLDEST_VERSION)
        return reading_fail(reading, "this LLVM bitcode file has no symbol table: it is "
                                     "truncated, or from before LLVM 9");
    read_triple(&bitcode);
    read_symbols(&bitcode);
    if (reading->object->format == FORMAT_COFF)
        coff_apply_directives(reading, string_at(&bitcode, bitcode.symbols, HEADER_DIRECTIVES));
    reading->object->unread = "it is LLVM bitcode, which holds no machine code";
    return true;
}
