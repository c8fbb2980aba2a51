// For each image:
//
//     objects -> summary -> check (of the whole project) -> link -> interface
//
// A summary or interface that comes out the same is left untouched, and Ninja stops there. So
// editing a function's body links its own image and no other.
#include "emit/linking.h"

#include <inttypes.h>

#include "base/embedded.h"
#include "base/path.h"
#include "base/shell.h"
#include "manifest/link.h"

static const char ANCHOR_TEMPLATE[] =
    "#if defined(_WIN32)\n__declspec(dllexport)\n#else\n"
    "__attribute__((visibility(\"default\")))\n#endif\nvoid %s(void) {}\n";

const char *linking_interface(Arena *arena, const Image *image)
{
    return layout_private(arena, image->name, "interface");
}

static Strings summaries_of(Arena *scratch, Images images)
{
    Strings files = {0};
    vec_push(scratch, &files, LAYOUT_MODEL);
    EACH (image, images)
        vec_push(scratch, &files, image->summary);
    return files;
}

void linking_write_check(Arena *scratch, Buffer *out, const char *stamp, Images images,
                         Strings roots)
{
    ninja_edge(out, &(Edge){.rule = "check",
                            .outputs = STRINGS(stamp),
                            .implicit_inputs = summaries_of(scratch, images)});
    ninja_bind(out, "images", roots);
}

static Images closure_of(const Writer *writer, const Image *image)
{
    Image *root = writer->spec->model->images.items[image->index];
    return model_closure(writer->scratch, writer->spec->model, (Images){&root, 1, 0});
}

// A tool must link before the sources that it generates can compile, so it cannot wait for the
// whole project's check. Warnings are left to that one.
static const char *write_own_check(const Writer *writer, const Image *image)
{
    const char *stamp = layout_private(writer->scratch, image->name, "checked");
    linking_write_check(writer->scratch, writer->out, stamp, closure_of(writer, image),
                        STRINGS(image->name));
    ninja_bind(writer->out, "flags", STRINGS("--errors-only"));
    return stamp;
}

// Ends the line of a build statement that must wait for the check.
static void write_checked_edge(const Writer *writer, Edge edge, const char *own_check)
{
    ninja_edge(writer->out, &edge);
    writer->out->size--;
    buffer_add(writer->out, " ||");
    if (own_check)
        ninja_path(writer->out, own_check);
    else
        buffer_add(writer->out, " " WRITER_CHECK "${" WRITER_GOAL_VARIABLE "}");
    buffer_add_char(writer->out, '\n');
}

static void write_export_list(const Writer *writer, const Image *image)
{
    const Target *target = image->target;
    Images read =
        target->visibility == VISIBILITY_COMPUTED && !spec_image(writer->spec, image)->serves_tool
            ? writer->spec->model->images
            : closure_of(writer, image);
    Edge edge = {.rule = "exports",
                 .outputs = STRINGS(spec_image(writer->spec, image)->export_list),
                 .implicit_inputs = summaries_of(writer->scratch, read)};
    if (target->version_script)
        vec_push(writer->scratch, &edge.implicit_inputs,
                 writer_source(writer, target->version_script));
    ninja_edge(writer->out, &edge);
    ninja_bind(writer->out, "image", STRINGS(image->name));
}

static const char *write_device_link(const Writer *writer, const Image *image, Strings objects,
                                     const char *own_check)
{
    const char *output = layout_private(writer->scratch, image->name, "device.o");
    Edge edge = {.rule = "device_link", .outputs = STRINGS(output)};
    vec_append(writer->scratch, &edge.inputs, objects);
    EACH (link, image->links)
        if (link.image->kind == KIND_STATIC && link.image->target->rdc)
            vec_push(writer->scratch, &edge.inputs, link.image->file);
    write_checked_edge(writer, edge, own_check);
    ninja_bind(writer->out, "before", spec_image(writer->spec, image)->device_link);
    return output;
}

// Anchors for `keep`, and entry points where the toolchain has no runtime. NULL if it needs
// neither.
static const char *write_support(const Writer *writer, const Image *image)
{
    Buffer text = {.arena = writer->scratch};
    EACH (anchor, spec_image(writer->spec, image)->anchors)
        buffer_printf(&text, ANCHOR_TEMPLATE, anchor);
    const char *startup = toolchain_word(&writer->spec->toolchain, "startup");
    if (startup && embedded_find(startup))
        buffer_printf(&text, "%s%s",
                      image->kind == KIND_EXECUTABLE ? "#define CLEAVE_EXECUTABLE\n" : "",
                      embedded_find(startup)->text);
    if (!text.size)
        return NULL;
    return writer_support_object(writer, image->name, &text,
                                 layout_private(writer->scratch, image->name, "o"));
}

static Strings link_prerequisites(const Writer *writer, const Image *image)
{
    const ImageSpec *linked = spec_image(writer->spec, image);
    Strings files = {0};
    EACH (link, image->links)
        vec_push(writer->scratch, &files,
                 link.image->kind == KIND_STATIC ? link.image->file
                                                 : linking_interface(writer->scratch, link.image));
    vec_append(writer->scratch, &files, linked->generated_inputs);
    if (linked->export_list)
        vec_push(writer->scratch, &files, linked->export_list);
    else if (image->target->version_script)
        vec_push(writer->scratch, &files, writer_source(writer, image->target->version_script));
    return files;
}

static void write_interface(const Writer *writer, const Image *image)
{
    Arena *scratch = writer->scratch;
    Edge edge = {.rule = "interface",
                 .outputs = STRINGS(linking_interface(scratch, image)),
                 .inputs = STRINGS(image->file)};
    Strings flags = {0}, holds = {0}, kept = {0};
    if (spec_image(writer->spec, image)->may_be_unresolved)
        vec_push(scratch, &flags, "--imports");
    if (image->kept_if_registering) {
        toolchain_fill(scratch, &kept,
                       toolchain_words(&writer->spec->toolchain, "link.kept_library"), image->file);
        vec_push(scratch, &flags, text_concat(scratch, "--load=", shell_join(scratch, kept)));
        vec_push(scratch, &edge.implicit_outputs, link_load_file(scratch, image));
    }
    vec_push(scratch, &holds, image->summary);
    EACH (link, image->links) {
        if (link.image->kept_if_registering)
            vec_push(scratch, &holds, link_load_file(scratch, link.image));
        else if (link.image->keep)
            vec_push(scratch, &holds, link.image->summary);
    }
    ninja_edge(writer->out, &edge);
    ninja_bind(writer->out, "flags", flags);
    ninja_bind(writer->out, "holds", holds);
}

static void write_link(const Writer *writer, const Image *image, Strings objects)
{
    Arena *scratch = writer->scratch;
    const ImageSpec *linked = spec_image(writer->spec, image);
    const char *own_check = linked->serves_tool ? write_own_check(writer, image) : NULL;
    if (linked->export_list)
        write_export_list(writer, image);
    const char *device =
        linked->device_link.count ? write_device_link(writer, image, objects, own_check) : NULL;
    const char *support = write_support(writer, image);

    Edge edge = {.rule = "link",
                 .outputs = STRINGS(image->file),
                 .implicit_inputs = link_prerequisites(writer, image)};
    vec_append(scratch, &edge.inputs, objects);
    if (device)
        vec_push(scratch, &edge.inputs, device);
    if (support)
        vec_push(scratch, &edge.inputs, support);
    if (linked->import_library)
        vec_push(scratch, &edge.implicit_outputs, linked->import_library);
    write_checked_edge(writer, edge, own_check);
    ninja_bind(writer->out, "before", linked->before);
    ninja_bind(writer->out, "after", linked->after);
    if (linked->outside_state)
        buffer_printf(writer->out, "  state = %" PRIx64 "\n", linked->outside_state);
    if (image->kind == KIND_SHARED)
        write_interface(writer, image);
}

void linking_write_image(const Writer *writer, const Image *image)
{
    Strings objects = {0};
    vec_reserve(writer->scratch, &objects, image->sources.count);
    EACH_REF (source, image->sources)
        vec_push(writer->scratch, &objects, source->object);
    ninja_edge(writer->out, &(Edge){.rule = "scan",
                                    .outputs = STRINGS(image->summary),
                                    .inputs = objects,
                                    .implicit_inputs = writer->cleave});
    if (image->kind == KIND_STATIC)
        ninja_edge(writer->out,
                   &(Edge){.rule = "archive", .outputs = STRINGS(image->file), .inputs = objects});
    else
        write_link(writer, image, objects);
}
