// The header and load commands.
#include "obj/macho/macho.h"

enum { FILE_OBJECT = 1, FILE_PROGRAM = 2, FILE_DYLIB = 6, FILE_BUNDLE = 8, FILE_STUB = 9 };
enum { TWO_LEVEL = 0x80, NAME_SIZE = 16, COMMAND_HEADER_SIZE = 8 };
enum { ZERO_FILL = 0x1, HUGE_ZERO_FILL = 0xc, THREAD_ZERO_FILL = 0x12 };

// Without the top bit, which says that a loader must understand the command.
enum {
    LOAD_SEGMENT = 0x1,
    LOAD_SYMBOLS = 0x2,
    LOAD_DYLIB = 0xc,
    LOAD_IDENTITY = 0xd,
    LOAD_WEAK_DYLIB = 0x18,
    LOAD_SEGMENT_64 = 0x19,
    LOAD_RPATH = 0x1c,
    LOAD_REEXPORTED_DYLIB = 0x1f,
    LOAD_LAZY_DYLIB = 0x20,
    LOAD_LOADER_INFO = 0x22,
    LOAD_UPWARD_DYLIB = 0x23,
    LOAD_EXPORTS_TRIE = 0x33,
    LOAD_CHAINED_FIXUPS = 0x34,
};

bool macho_detect(Bytes bytes)
{
    return BYTES_START(bytes, "\xCF\xFA\xED\xFE") || BYTES_START(bytes, "\xCE\xFA\xED\xFE");
}

const char *macho_arch(uint32_t cpu, uint32_t subtype)
{
    enum { X86 = 7, ARM = 12, WIDE = 0x1000000, HASWELL = 8, SIGNED_POINTERS = 2 };
    switch (cpu) {
    case X86 | WIDE:
        return (uint8_t)subtype == HASWELL ? "x86_64h" : "x86_64";
    case ARM | WIDE:
        return (uint8_t)subtype == SIGNED_POINTERS ? "arm64e" : "aarch64";
    case X86:
        return "i386";
    case ARM:
        return "arm";
    default:
        return "unknown";
    }
}

static MachoSection read_section(const MachoFile *file, View header)
{
    const Reading *reading = file->reading;
    View rest = view_from(header, 32 + 2 * file->word);
    MachoSection section = {
        .name = view_copy_text(reading->scratch, view_slice(header, 0, NAME_SIZE)),
        .segment = view_copy_text(reading->scratch, view_slice(header, NAME_SIZE, NAME_SIZE)),
        .address = view_number(header, 32, file->word),
        .size = view_number(header, 32 + file->word, file->word),
        .flags = view_u32(rest, 16),
        .header = header,
        .relocations =
            view_table(reading->file, view_u32(rest, 8), view_u32(rest, 12), MACHO_RELOCATION_SIZE),
    };
    uint32_t type = section.flags & MACHO_SECTION_TYPE;
    bool is_stored = reading->object->kind == OBJECT_RELOCATABLE && type != ZERO_FILL &&
                     type != HUGE_ZERO_FILL && type != THREAD_ZERO_FILL;
    section.bytes = is_stored ? view_slice(reading->file, view_u32(rest, 0), section.size)
                              : view_slice(reading->file, 0, 0);
    return section;
}

static void read_segment(MachoFile *file, View command)
{
    const Reading *reading = file->reading;
    size_t word = file->word, entry_size = word == 8 ? 80 : 68;
    view_slice(reading->file, view_number(command, 24 + 2 * word, word),
               view_number(command, 24 + 3 * word, word)); // finds one that is cut off
    if (text_equal(view_copy_text(reading->scratch, view_slice(command, 8, NAME_SIZE)), "__TEXT"))
        file->base = view_number(command, 24, word);
    View table = view_table(command, 40 + 4 * word, view_u32(command, 32 + 4 * word), entry_size);
    for (size_t i = 0; i < view_count(table, entry_size); i++) {
        MachoSection section = read_section(file, view_record(table, i, entry_size));
        vec_push(reading->scratch, &file->sections, section);
        if (!(section.flags & MACHO_DEBUG))
            reading->object->sizes[section.flags & MACHO_CODE ? SECTION_CODE : SECTION_DATA] +=
                section.size;
    }
}

static const char *command_text(const MachoFile *file, View command)
{
    return view_copy_text(file->reading->arena, view_from(command, view_u32(command, 8)));
}

static void add_library(MachoFile *file, View command, Strings *also)
{
    Arena *arena = file->reading->arena;
    const char *name = command_text(file, command);
    vec_push(file->reading->scratch, &file->libraries, name);
    // lld lists a re-exported library twice in a row.
    Strings *needed = &file->reading->object->needed;
    if (!needed->count || !text_equal(vec_last(*needed), name))
        vec_push(arena, needed, name);
    if (also)
        vec_push(arena, also, name);
}

// The part of the file whose offset and size are at `at`.
static View command_table(const MachoFile *file, View command, size_t at)
{
    return view_slice(file->reading->file, view_u32(command, at), view_u32(command, at + 4));
}

static void read_command(MachoFile *file, View command)
{
    const Reading *reading = file->reading;
    Object *object = reading->object;
    switch (view_u32(command, 0) & INT32_MAX) {
    case LOAD_SEGMENT:
    case LOAD_SEGMENT_64:
        read_segment(file, command);
        break;
    case LOAD_SYMBOLS:
        file->symbol_command = command;
        file->symbols =
            view_table(reading->file, view_u32(command, 8), view_u32(command, 12), 8 + file->word);
        file->strings = command_table(file, command, 16);
        break;
    case LOAD_LOADER_INFO:
        file->bindings = command_table(file, command, 16);
        file->lazy_bindings = command_table(file, command, 32);
        file->exports = command_table(file, command, 40);
        break;
    case LOAD_EXPORTS_TRIE:
        file->exports = command_table(file, command, 8);
        break;
    case LOAD_CHAINED_FIXUPS:
        file->fixups = command_table(file, command, 8);
        break;
    case LOAD_IDENTITY:
        object->soname = command_text(file, command);
        break;
    case LOAD_DYLIB:
    case LOAD_LAZY_DYLIB:
    case LOAD_UPWARD_DYLIB:
        add_library(file, command, NULL);
        break;
    case LOAD_WEAK_DYLIB:
        add_library(file, command, &object->optional);
        break;
    case LOAD_REEXPORTED_DYLIB:
        add_library(file, command, &object->reexported);
        break;
    case LOAD_RPATH:
        vec_push(reading->arena, &object->search_path, command_text(file, command));
        break;
    default:
        break;
    }
}

bool macho_open(const Reading *reading, MachoFile *file)
{
    View header = reading->file, nothing = view_slice(header, 0, 0);
    uint32_t type = view_u32(header, 12);
    if (*header.damaged)
        return false;
    if (type != FILE_OBJECT && type != FILE_PROGRAM && type != FILE_DYLIB && type != FILE_BUNDLE &&
        type != FILE_STUB)
        return reading_fail(reading, "this Mach-O file is not an object, a library or a program");
    Object *object = reading->object;
    object->format = FORMAT_MACHO;
    object->arch = macho_arch(view_u32(header, 4), view_u32(header, 8));
    object->kind = type == FILE_OBJECT    ? OBJECT_RELOCATABLE
                   : type == FILE_PROGRAM ? OBJECT_EXECUTABLE
                                          : OBJECT_SHARED;
    object->inherited_path = true;

    *file = (MachoFile){reading, view_u8(header, 0) == 0xcf ? 8 : 4,
                        view_u32(header, 24) & TWO_LEVEL, .symbols = nothing, .strings = nothing};
    vec_push(reading->scratch, &file->sections,
             (MachoSection){"", "", .bytes = nothing, .relocations = nothing});
    View commands = view_slice(header, 24 + file->word, view_u32(header, 20));
    for (uint32_t left = view_u32(header, 16); left; left--) {
        View command = view_slice(commands, 0, view_u32(commands, 4));
        if (command.size < COMMAND_HEADER_SIZE)
            return reading_damaged(reading);
        read_command(file, command);
        commands = view_from(commands, command.size);
    }
    file->strings = reading_keep(reading, file->strings);
    return true;
}

bool macho_read(const Reading *reading)
{
    MachoFile file;
    if (!macho_open(reading, &file))
        return false;
    macho_read_symbols(&file);
    return true;
}
