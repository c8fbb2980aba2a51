// The code is written here as bytes, since a link with lld-link names no compiler. In C:
//
//     struct Patch { uint64_t *place; uint32_t file, index; };
//     struct Table { struct Patch *next, *end; const char *note; uint64_t offers[]; };
//
//     for (struct Table ***file = files; *file; file++)
//         for (struct Table *table = **file; table->next != table->end; table->next++)
//             *table->next->place += (*files[table->next->file])->offers[table->next->index];
#include "obj/coff/glue.h"

#include "obj/coff/module.h"

#define EMIT(writer, code) module_emit(&(writer)->module, (writer)->text, code, sizeof(code) - 1)

typedef struct {
    Module module;
    uint32_t text, data, constants; // sections
    uint32_t slots, table;          // symbols
} GlueWriter;

static uint32_t label_here(GlueWriter *writer, uint32_t section, const char *name)
{
    uint32_t label = module_label(&writer->module, section, name);
    writer->module.symbols.items[label].storage = COFF_STATIC;
    return label;
}

static void emit_pointer(GlueWriter *writer, uint32_t section, uint32_t symbol, uint64_t addend)
{
    module_emit_address(&writer->module, section, COFF_ADDR64, symbol, addend);
}

static void emit_distance(GlueWriter *writer, uint32_t symbol)
{
    module_emit_address(&writer->module, writer->text, COFF_REL32, symbol, 0);
}

static void emit_patch(GlueWriter *writer, uint32_t symbol, uint64_t offset, GlueOffer offer)
{
    emit_pointer(writer, writer->constants, symbol, offset);
    module_emit_number(&writer->module, writer->constants, offer.file, 4);
    module_emit_number(&writer->module, writer->constants, offer.index, 4);
}

static void emit_slots(GlueWriter *writer, const Glue *glue)
{
    Module *module = &writer->module;
    writer->slots = module_label(module, writer->data, GLUE_SLOTS);
    module_label(module, writer->text, GLUE_JUMPS);
    for (size_t i = 0; i < glue->slots.count; i++) {
        const GlueSlot *slot = &glue->slots.items[i];
        module_emit_number(module, writer->data, (uint64_t)slot->addend, GLUE_STRIDE);
        emit_patch(writer, writer->slots, i * GLUE_STRIDE, slot->offer);
        if (slot->name)
            module_label(module, writer->text, slot->name);
        module_emit_jump(module, writer->text, writer->slots, i * GLUE_STRIDE);
    }
}

static void emit_table(GlueWriter *writer, const Glue *glue)
{
    Module *module = &writer->module;
    uint32_t place = 0;
    EACH_REF (patch, glue->patches) {
        if (patch == glue->patches.items || patch->symbol != patch[-1].symbol)
            place = module_refer(module, patch->symbol);
        emit_patch(writer, place, patch->offset, patch->offer);
    }
    uint32_t note = module_add_section(module, GLUE_NOTE, MODULE_CONSTANTS);
    module_emit(module, note, glue->note, strlen(glue->note) + 1);
    const ModuleSection *patches = &module->sections.items[writer->constants];
    writer->table = module_label(module, writer->data, glue->table);
    emit_pointer(writer, writer->data, patches->symbol, 0);
    emit_pointer(writer, writer->data, patches->symbol, patches->size);
    emit_pointer(writer, writer->data, module->sections.items[note].symbol, 0);
    EACH (offer, glue->offers)
        emit_pointer(writer, writer->data, module_refer(module, offer), 0);
}

static uint32_t emit_files(GlueWriter *writer, const Glue *glue)
{
    Module *module = &writer->module;
    uint32_t own = label_here(writer, writer->constants, "cleave_own_table");
    emit_pointer(writer, writer->constants, writer->table, 0);
    uint32_t files = label_here(writer, writer->constants, "cleave_files");
    EACH (table, glue->tables)
        emit_pointer(writer, writer->constants,
                     module_refer(module, text_concat(module->arena, "__imp_", table)), 0);
    emit_pointer(writer, writer->constants, own, 0);
    module_emit_number(module, writer->constants, 0, 8);
    return files;
}

// It keeps the registers that hold an entry point's arguments, and does nothing the second time.
static uint32_t emit_binder(GlueWriter *writer, const Glue *glue)
{
    uint32_t files = emit_files(writer, glue),
             bind = label_here(writer, writer->text, "cleave_bind");
    EMIT(writer, "\x51\x52"       //        push %rcx; push %rdx
                 "\x4c\x8d\x0d"); //        lea  files(%rip), %r9
    emit_distance(writer, files);
    EMIT(writer, "\x49\x8b\x01"     // file:  mov  (%r9), %rax
                 "\x48\x85\xc0"     //        test %rax, %rax
                 "\x74\x37"         //        jz   done
                 "\x49\x83\xc1\x08" //        add  $8, %r9
                 "\x4c\x8b\x10"     //        mov  (%rax), %r10
                 "\x4d\x8b\x1a"     // patch: mov  (%r10), %r11
                 "\x4d\x3b\x5a\x08" //        cmp  8(%r10), %r11
                 "\x74\xe8"         //        je   file
                 "\x49\x83\x02\x10" //        addq $16, (%r10)
                 "\x48\x8d\x05");   //        lea  files(%rip), %rax
    emit_distance(writer, files);
    EMIT(writer, "\x41\x8b\x4b\x08"     //        mov  8(%r11), %ecx
                 "\x48\x8b\x04\xc8"     //        mov  (%rax,%rcx,8), %rax
                 "\x48\x8b\x00"         //        mov  (%rax), %rax
                 "\x41\x8b\x4b\x0c"     //        mov  12(%r11), %ecx
                 "\x48\x8b\x44\xc8\x18" //        mov  24(%rax,%rcx,8), %rax
                 "\x49\x8b\x13"         //        mov  (%r11), %rdx
                 "\x48\x01\x02"         //        add  %rax, (%rdx)
                 "\xeb\xd0"             //        jmp  patch
                 "\x5a\x59\xc3");       // done:  pop %rdx; pop %rcx; ret
    // The loader calls any TLS callbacks before the entry point, so this is the first of them.
    emit_pointer(writer, module_add_section(&writer->module, ".CRT$XLA0", MODULE_CONSTANTS), bind,
                 0);
    return bind;
}

static void emit_start(GlueWriter *writer, const Glue *glue)
{
    Module *module = &writer->module;
    uint32_t first = glue->tables.count ? emit_binder(writer, glue)
                     : glue->prologue   ? module_refer(module, glue->prologue)
                                        : NONE;
    module_label(module, writer->text, GLUE_START);
    if (first != NONE) {
        EMIT(writer, "\x48\x83\xec\x28\xe8"); // sub $40, %rsp; call
        emit_distance(writer, first);
        EMIT(writer, "\x48\x83\xc4\x28"); // add $40, %rsp
    }
    if (glue->entry) {
        EMIT(writer, "\xe9"); // jmp
        emit_distance(writer, module_refer(module, glue->entry));
    } else {
        EMIT(writer, "\xb8\x01\0\0\0\xc3"); // mov $1, %eax; ret
    }
}

typedef struct {
    Module *module;
    uint32_t section;
    Buffer strings; // which will follow the tables
    size_t strings_at;
} ExportWriter;

static void emit_offset(ExportWriter *writer, size_t offset)
{
    module_emit_address(writer->module, writer->section, COFF_ADDR32NB,
                        writer->module->sections.items[writer->section].symbol, offset);
}

static void emit_string(ExportWriter *writer, const char *text)
{
    emit_offset(writer, writer->strings_at + writer->strings.size);
    buffer_add_bytes(&writer->strings, text, strlen(text) + 1);
}

static void emit_target(ExportWriter *writer, const GlueExport *export)
{
    Module *module = writer->module;
    if (!export)
        module_emit_number(module, writer->section, 0, 4);
    else if (export->is_forwarder)
        emit_string(writer, export->target);
    else
        module_emit_address(module, writer->section, COFF_ADDR32NB,
                            module_refer(module, export->target), 0);
}

// The directory; the addresses, by ordinal; the names; their ordinals; the strings.
static uint32_t emit_exports(Module *module, const Glue *glue)
{
    enum { DIRECTORY_SIZE = 40, BEFORE_NAME = 12 };
    const GlueExport **by_ordinal = NEW_ARRAY(module->arena, const GlueExport *, UINT16_MAX + 1);
    size_t first = UINT16_MAX, last = 0, named = 0;
    EACH_REF (export, glue->exports) {
        uint16_t ordinal = (uint16_t) export->ordinal;
        by_ordinal[ordinal] = export;
        first = ordinal < first ? ordinal : first;
        last = ordinal > last ? ordinal : last;
        named += export->name != NULL;
    }
    size_t count = last - first + 1, names_at = DIRECTORY_SIZE + 4 * count;
    uint32_t section = module_add_section(module, ".edata", MODULE_CONSTANTS);
    ExportWriter writer = {module, section, {.arena = module->arena}, names_at + 6 * named};
    module_emit_number(module, section, 0, BEFORE_NAME);
    emit_string(&writer, glue->dll_name);
    module_emit_number(module, section, first, 4);
    module_emit_number(module, section, count, 4);
    module_emit_number(module, section, named, 4);
    emit_offset(&writer, DIRECTORY_SIZE);
    emit_offset(&writer, names_at);
    emit_offset(&writer, names_at + 4 * named);
    for (size_t ordinal = first; ordinal <= last; ordinal++)
        emit_target(&writer, by_ordinal[ordinal]);
    EACH_REF (export, glue->exports)
        if (export->name)
            emit_string(&writer, export->name);
    EACH_REF (export, glue->exports)
        if (export->name)
            module_emit_number(module, section, export->ordinal - first, 2);
    module_emit(module, section, writer.strings.data, writer.strings.size);
    return module->sections.items[section].symbol;
}

void glue_write(Buffer *out, const Glue *glue)
{
    Arena scratch = {0};
    GlueWriter writer = {.module = module_make(&scratch)};
    writer.text = module_add_section(&writer.module, ".text", MODULE_CODE);
    writer.data = module_add_section(&writer.module, ".data", MODULE_DATA);
    writer.constants = module_add_section(&writer.module, ".rdata", MODULE_CONSTANTS);
    emit_slots(&writer, glue);
    emit_table(&writer, glue);
    emit_start(&writer, glue);
    if (glue->exports.count) // the pointer keeps it from --gc-sections
        emit_pointer(&writer, writer.constants, emit_exports(&writer.module, glue), 0);
    module_add_directives(&writer.module, glue->directives);
    module_write(out, &writer.module);
    arena_free(&scratch);
}
