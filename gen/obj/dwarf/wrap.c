#include "obj/dwarf/wrap.h"

#include <elf.h>

#include "base/buffer.h"
#include "obj/coff/coff.h"
#include "obj/macho/macho.h"

typedef struct {
    const char *name; // as ELF has it
    Bytes bytes;
} DebugSection;

typedef VEC(DebugSection) Pieces;

static Pieces list_pieces(const Reading *reading)
{
    Arena *arena = reading->scratch;
    Pieces pieces = {0};
    CoffFile coff = {0};
    MachoFile macho = {0};
    if (coff_detect(view_bytes(reading->file)))
        coff = coff_open(reading, 0);
    else if (!macho_detect(view_bytes(reading->file)) || !macho_open(reading, &macho))
        return pieces;
    EACH_REF (section, coff.sections)
        if (section->name && text_starts(section->name, ".debug_"))
            vec_push(arena, &pieces, (DebugSection){section->name, view_bytes(section->bytes)});
    EACH_REF (section, macho.sections) {
        const char *rest = section->name ? text_after(section->name, "__debug_") : NULL;
        if (text_equal(rest, "str_offs")) // a name has only 16 letters
            rest = "str_offsets";
        if (rest)
            vec_push(
                arena, &pieces,
                (DebugSection){text_concat(arena, ".debug_", rest), view_bytes(section->bytes)});
    }
    return pieces;
}

static void add_section(Buffer *headers, Buffer *file, size_t name, unsigned type, Bytes bytes)
{
    Elf64_Shdr header = {.sh_name = (Elf64_Word)name,
                         .sh_type = type,
                         .sh_offset = file->size,
                         .sh_size = bytes.size};
    buffer_add_bytes(headers, &header, sizeof header);
    buffer_add_bytes(file, bytes.data, bytes.size);
    buffer_add_number(file, 0, sizeof(uint64_t) - file->size % sizeof(uint64_t));
}

Bytes dwarf_wrap(Arena *arena, Bytes object)
{
    const Reading *reading = reading_alone(arena, "", object, NULL);
    Pieces pieces = list_pieces(reading);
    if (!pieces.count || *reading->file.damaged)
        return (Bytes){0};

    Buffer file = {.arena = arena}, headers = {.arena = arena}, names = {.arena = arena};
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_DYN,
        .e_version = EV_CURRENT,
        .e_ehsize = sizeof header,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = (Elf64_Half)(pieces.count + 2),
        .e_shstrndx = (Elf64_Half)(pieces.count + 1)};
    buffer_add_bytes(&file, &header, sizeof header);
    buffer_add_bytes(&headers, &(Elf64_Shdr){0}, sizeof(Elf64_Shdr));
    buffer_add_char(&names, '\0');
    EACH (piece, pieces) {
        add_section(&headers, &file, names.size, SHT_PROGBITS, piece.bytes);
        buffer_add_bytes(&names, piece.name, strlen(piece.name) + 1);
    }
    add_section(&headers, &file, 0, SHT_STRTAB, buffer_bytes(&names));
    header.e_shoff = file.size;
    memcpy(file.data, &header, sizeof header);
    buffer_add_bytes(&file, headers.data, headers.size);
    return buffer_bytes(&file);
}
