// The editor holds 64-bit records in this machine's byte order. Here each is written field by
// field.
#include "obj/elf/foreign.h"

typedef struct {
    Buffer *out;
    bool is_big_endian;
    size_t word; // the size of an address
} Encoder;

static void put(const Encoder *encoder, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++)
        buffer_add_char(encoder->out,
                        (char)(value >> 8 * (encoder->is_big_endian ? size - 1 - i : i)));
}

static bool is_wide(const Encoder *encoder)
{
    return encoder->word == sizeof(Elf64_Addr);
}

// The two classes order these fields differently.
static void put_symbol(const Encoder *encoder, Elf64_Sym symbol)
{
    put(encoder, 4, symbol.st_name);
    if (!is_wide(encoder)) {
        put(encoder, 4, symbol.st_value);
        put(encoder, 4, symbol.st_size);
    }
    put(encoder, 1, symbol.st_info);
    put(encoder, 1, symbol.st_other);
    put(encoder, 2, symbol.st_shndx);
    if (is_wide(encoder)) {
        put(encoder, 8, symbol.st_value);
        put(encoder, 8, symbol.st_size);
    }
}

// Returns the section's header, with an offset from the start of the encoder's buffer.
static Elf64_Shdr put_contents(const Encoder *encoder, const EditedSection *section)
{
    Elf64_Shdr header = section->header;
    const Buffer *contents = &section->contents;
    if (header.sh_type == SHT_NOTE || header.sh_type == SHT_NULL)
        return (Elf64_Shdr){0};
    put(encoder, -encoder->out->size % encoder->word, 0);
    header.sh_offset = encoder->out->size;
    if (header.sh_type == SHT_SYMTAB) {
        header.sh_entsize = is_wide(encoder) ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
        Elf64_Sym symbol;
        for (size_t at = 0; at < contents->size; at += sizeof symbol) {
            memcpy(&symbol, contents->data + at, sizeof symbol);
            put_symbol(encoder, symbol);
        }
    } else {
        buffer_add_bytes(encoder->out, contents->data, contents->size);
    }
    if (header.sh_type != SHT_NOBITS)
        header.sh_size = encoder->out->size - header.sh_offset;
    return header;
}

static void put_section_header(const Encoder *encoder, Elf64_Shdr header)
{
    put(encoder, 4, header.sh_name);
    put(encoder, 4, header.sh_type);
    put(encoder, encoder->word, header.sh_flags);
    put(encoder, encoder->word, header.sh_addr);
    put(encoder, encoder->word, header.sh_offset);
    put(encoder, encoder->word, header.sh_size);
    put(encoder, 4, header.sh_link);
    put(encoder, 4, header.sh_info);
    put(encoder, encoder->word, header.sh_addralign);
    put(encoder, encoder->word, header.sh_entsize);
}

static void put_file_header(const Encoder *encoder, Elf64_Ehdr header)
{
    buffer_add_bytes(encoder->out, header.e_ident, EI_NIDENT);
    put(encoder, 2, header.e_type);
    put(encoder, 2, header.e_machine);
    put(encoder, 4, header.e_version);
    put(encoder, encoder->word, header.e_entry);
    put(encoder, encoder->word, header.e_phoff);
    put(encoder, encoder->word, header.e_shoff);
    put(encoder, 4, header.e_flags);
    put(encoder, 2, is_wide(encoder) ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr));
    put(encoder, 2, header.e_phentsize);
    put(encoder, 2, header.e_phnum);
    put(encoder, 2, is_wide(encoder) ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr));
    put(encoder, 2, header.e_shnum);
    put(encoder, 2, header.e_shstrndx);
}

void elf_write_foreign(const ElfEditor *editor, ElfEncoding encoding, Buffer *out)
{
    Buffer file = {.arena = editor->arena}, start = {.arena = editor->arena};
    Encoder encoder = {&file, encoding.byte_order == ELFDATA2MSB,
                       encoding.word_class == ELFCLASS64 ? sizeof(Elf64_Addr) : sizeof(Elf32_Addr)};
    Elf64_Ehdr header = editor->header;
    put_file_header(&encoder, header); // to hold its place
    VEC(Elf64_Shdr) sections = {0};
    EACH_REF (section, editor->sections)
        vec_push(editor->arena, &sections, put_contents(&encoder, section));
    put(&encoder, -file.size % encoder.word, 0);

    header.e_ident[EI_CLASS] = encoding.word_class;
    header.e_ident[EI_DATA] = encoding.byte_order;
    header.e_flags = encoding.flags;
    header.e_shoff = file.size;
    header.e_shnum = (Elf64_Half)sections.count;
    header.e_shstrndx = (Elf64_Half)editor->section_names;
    EACH (section, sections)
        put_section_header(&encoder, section);
    encoder.out = &start;
    put_file_header(&encoder, header);
    buffer_add_bytes(out, start.data, start.size);
    buffer_add_bytes(out, file.data + start.size, file.size - start.size);
}
