// Say the sources are a, b and c, and b is in a part that the other two depend on. The loader would
// start b first. But each part is linked with a gap around each run of neighbouring sources:
//
//     | a | c |        | b |
//
// and step-defer then hides the list from the loader. When a part is started, it hands the list to
// the umbrella, which starts last, and calls one run at a time. A part that finds no umbrella, or
// is turned away by it, calls its own list at once. Finalisers go the same way, backwards.
#include "emit/marked_start.h"

#include <inttypes.h>

#include "base/embedded.h"
#include "base/lists.h"
#include "base/path.h"
#include "emit/compiling.h"
#include "manifest/layout.h"
#include "obj/elf/deferral.h"
#include "obj/elf/filter.h"

static const char GAP_SOURCE[] =
    "__attribute__((visibility(\"hidden\"))) void cleave_gap(void);\n"
    "__attribute__((used, section(\".init_array\"), aligned(sizeof(void *))))\n"
    "static void (*start_gap)(void) = cleave_gap;\n"
    "__attribute__((used, section(\".fini_array\"), aligned(sizeof(void *))))\n"
    "static void (*finish_gap)(void) = cleave_gap;\n";

// Merged, the library is still loaded by filters, which have its parts' names.
static const char MERGED_SOURCE[] =
    "__attribute__((used, section(\".init_array.00001\"), aligned(sizeof(void *))))\n"
    "static void (*first)(void) = enable_unwinding;\n";

static bool has_support(const Writer *writer, const Target *library)
{
    return spec_target(writer->spec, library)->start_compile;
}

// A lazy part starts by itself, later.
static bool is_deferred(const Writer *writer, const Image *image)
{
    return has_support(writer, image->target) && image->target->umbrella && !image_is_lazy(image);
}

// If the user wraps it too, each part is left to run its own destructors.
static bool wraps_atexit(const Target *library)
{
    return !vec_any(library->images, image,
                    !image_is_lazy(image) &&
                        vec_any(image->link_command, word, strstr(word, "__cxa_atexit")));
}

static bool begins_run(const Image *image, const Source *source)
{
    return source == image->sources.items || source[-1].position + 1 != source->position;
}

static const char *object_of(Arena *arena, const Target *library, const char *role)
{
    return layout_private(arena, library->name, text_concat(arena, role, ".o"));
}

const char *marked_start_umbrella_object(Arena *arena, const Target *library)
{
    return object_of(arena, library, "umbrella");
}

static void write_object(const Writer *writer, const Target *library, const char *role,
                         const char *code)
{
    Arena *scratch = writer->scratch;
    Buffer text = {.arena = scratch};
    buffer_add(&text, code);
    const char *source =
        writer_support_file(writer, library->name, text_concat(scratch, role, ".c"), &text);
    const Compile *compile = spec_target(writer->spec, library)->start_compile;
    ninja_edge(writer->out, &(NinjaEdge){.rule = writer_compile_rule(scratch, compile),
                                         .outputs = STRINGS(object_of(scratch, library, role)),
                                         .inputs = STRINGS(source)});
    ninja_bind(writer->out, "description", STRINGS("Prepare", "the", role, "of", library->name));
}

static int compare_positions(const void *first, const void *second)
{
    const Pair *a = first, *b = second;
    return (a->from > b->from) - (a->from < b->from);
}

// A file that is there only for a lazy part's trampolines stands for the part.
static const char *file_of(const Image *image)
{
    const Target *library = image->target;
    bool is_lodged = image_has_trampolines_in(image, library->umbrella) ||
                     vec_any(library->images, other, image_has_trampolines_in(image, other->file));
    return image->trampolines && !is_lodged ? image->trampolines : image->file;
}

static const char *umbrella_source(const Writer *writer, const Target *library, Strings common)
{
    Arena *scratch = writer->scratch;
    Buffer sonames = {.arena = scratch}, parts = {.arena = scratch};
    Pairs runs = {0}; // the position of each, and its part
    for (uint32_t part = 0; part < library->images.count; part++) {
        const Image *image = library->images.items[part];
        buffer_printf(&sonames, "%s, ", text_c_literal(scratch, path_base(file_of(image))));
        EACH_REF (source, image->sources)
            if (begins_run(image, source))
                vec_push(scratch, &runs, (Pair){(uint32_t)source->position, part});
    }
    vec_sort(&runs, compare_positions);
    EACH (run, runs)
        buffer_printf(&parts, "%u, ", run.to);
    Strings values = {0};
    vec_append(scratch, &values, common);
    vec_append(scratch, &values,
               STRINGS("IMAGES", embedded_find("templates/split/images.c.in")->text, "SONAMES",
                       buffer_text(&sonames), "RUNS", buffer_text(&parts)));
    return embedded_fill(scratch, "templates/split/marked_umbrella.c.in", values);
}

void marked_start_write(const Writer *writer, const Target *library)
{
    Arena *scratch = writer->scratch;
    if (!has_support(writer, library))
        return;
    compiling_write_rule(writer, spec_target(writer->spec, library)->start_compile);
    const char *unwinding =
        embedded_fill(scratch, "templates/split/unwinding.c.in", STRINGS("PART", "own_file()"));
    const char *filtee = embedded_fill(scratch, "templates/split/marked_filtee.c.in",
                                       STRINGS("UNWINDING", unwinding));
    if (!library->umbrella) {
        write_object(writer, library, "unwinding", text_concat(scratch, filtee, MERGED_SOURCE));
        return;
    }
    const char *name = path_base(library->umbrella);
    Strings values = STRINGS(
        "COMMON", embedded_find("templates/split/marked_common.c.in")->text, "FILTEE", filtee,
        "WRAPS_ATEXIT", wraps_atexit(library) ? "1" : "0", "SECTION", DEFERRAL_SECTION, "UMBRELLA",
        text_format(scratch, FILTER_ENTRY_PREFIX "%" PRIx64, text_hash(name, strlen(name))));
    write_object(writer, library, "parts",
                 embedded_fill(scratch, "templates/split/marked_part.c.in", values));
    write_object(writer, library, "gaps", GAP_SOURCE);
    write_object(writer, library, "umbrella", umbrella_source(writer, library, values));
}

void marked_start_add_to_link(const Writer *writer, const Image *image, NinjaEdge *link,
                              Strings *flags)
{
    Arena *scratch = writer->scratch;
    const Target *library = image->target;
    if (!has_support(writer, library))
        return;
    if (is_deferred(writer, image)) {
        const char *gap = object_of(scratch, library, "gaps");
        link->first_inputs = (Bytes){0};
        EACH_REF (source, image->sources) {
            if (begins_run(image, source))
                vec_push(scratch, &link->inputs, gap);
            vec_push(scratch, &link->inputs, source->object);
        }
        vec_push(scratch, &link->inputs, gap);
        if (wraps_atexit(library))
            vec_push(scratch, flags, "-Wl,--wrap=__cxa_atexit");
    }
    vec_push(scratch, &link->inputs,
             object_of(scratch, library, library->umbrella ? "parts" : "unwinding"));
}

void marked_start_bind(const Writer *writer, const Image *image)
{
    if (!is_deferred(writer, image))
        return;
    buffer_add(writer->out, "  then = && ${cleave} step-defer\n");
    ninja_bind(writer->out, "operands", STRINGS(image->file, image->summary));
}
