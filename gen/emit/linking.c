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
#include "emit/marked_start.h"
#include "manifest/link.h"

static const char ANCHOR_TEMPLATE[] =
    "#if defined(_WIN32)\n__declspec(dllexport)\n#else\n"
    "__attribute__((visibility(\"default\")))\n#endif\nvoid %s(void) {}\n";

static const char *interface_of(Arena *arena, const char *library)
{
    return layout_private(arena, library, "interface");
}

Strings linking_prerequisites_for(Arena *arena, const Image *library, const char *user)
{
    if (image_has_trampolines_in(library, user))
        return link_trampoline_objects(arena, library);
    Strings files = {0};
    vec_push(arena, &files,
             library->kind == KIND_STATIC ? library->file : interface_of(arena, library->name));
    return files;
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
    ninja_edge(out, &(NinjaEdge){.rule = "check",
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
static void write_checked_edge(const Writer *writer, NinjaEdge edge, const char *own_check)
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
    NinjaEdge edge = {.rule = "exports",
                      .outputs = STRINGS(spec_image(writer->spec, image)->export_list),
                      .implicit_inputs = summaries_of(writer->scratch, read)};
    if (target->version_script)
        vec_push(writer->scratch, &edge.implicit_inputs,
                 writer_source(writer, target->version_script));
    ninja_edge(writer->out, &edge);
    ninja_bind(writer->out, "image", STRINGS(image->name));
}

static const char *write_device_link(const Writer *writer, const Image *image,
                                     const char *own_check)
{
    const char *output = layout_private(writer->scratch, image->name, "device.o");
    NinjaEdge edge = {.rule = "device_link", .outputs = STRINGS(output)};
    EACH_REF (source, image->sources)
        vec_push(writer->scratch, &edge.inputs, source->object);
    EACH (link, image->links)
        if (link.image->kind == KIND_STATIC && link.image->target->rdc)
            vec_push(writer->scratch, &edge.inputs, link.image->file);
    write_checked_edge(writer, edge, own_check);
    ninja_bind(writer->out, "before", spec_image(writer->spec, image)->device_link);
    // nvcc's response files know only double quotes, and Ninja would write single ones.
    buffer_add(writer->out, "  files =");
    EACH (file, edge.inputs)
        buffer_printf(
            writer->out, " \"%s\"",
            text_replace(writer->scratch, text_escape(writer->scratch, file, "\\\""), "$", "$$"));
    buffer_add_char(writer->out, '\n');
    return output;
}

static void write_runtime_compile(const Writer *writer, const Target *library, const char *source,
                                  const char *object)
{
    const Compile *compile = spec_target(writer->spec, library)->start_compile;
    ninja_edge(writer->out, &(NinjaEdge){.rule = writer_compile_rule(writer->scratch, compile),
                                         .outputs = STRINGS(object),
                                         .inputs = STRINGS(source)});
    ninja_bind(writer->out, "description", STRINGS("Prepare", "the", "parts", "of", library->name));
}

static const char *write_lazy_start(const Writer *writer, const Image *image)
{
    Arena *scratch = writer->scratch;
    const char *object = link_lazy_start(scratch, image);
    Buffer text = {.arena = scratch};
    buffer_printf(&text, "#define OWN_FILE %s\n%s", text_c_literal(scratch, path_base(image->file)),
                  embedded_fill(scratch, "templates/split/lazy_part.c.in",
                                STRINGS("HAS_ATEXIT", "1", "IMAGES",
                                        embedded_find("templates/split/images.c.in")->text)));
    write_runtime_compile(writer, image->target,
                          writer_support_file(writer, image->name, "lazy.c", &text), object);
    return object;
}

// An edit that changes no export leaves these as they are, and so the file that holds them.
static void write_trampolines(const Writer *writer, const Image *image)
{
    Arena *scratch = writer->scratch;
    Strings objects = link_trampoline_objects(scratch, image);
    const char *code = layout_private(scratch, image->name, "trampolines.c"),
               *loader = layout_private(scratch, image->name, "loader.c");
    ninja_edge(writer->out, &(NinjaEdge){.rule = "trampolines",
                                         .outputs = STRINGS(code, loader, objects.items[2]),
                                         .inputs = STRINGS(image->file),
                                         .implicit_inputs = writer->cleave});
    write_runtime_compile(writer, image->target, code, objects.items[0]);
    write_runtime_compile(writer, image->target, loader, objects.items[1]);
}

// Anchors, and entry points where the toolchain has no runtime. NULL if it needs neither.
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
    EACH (link, image->links) {
        Strings more = linking_prerequisites_for(writer->scratch, link.image, image->file);
        vec_append(writer->scratch, &files, more);
        if (link.by_umbrella && link.image == link.image->target->images.items[0])
            vec_push(writer->scratch, &files,
                     interface_of(writer->scratch, link.image->target->name));
    }
    vec_append(writer->scratch, &files, linked->generated_inputs);
    if (linked->export_list)
        vec_push(writer->scratch, &files, linked->export_list);
    else if (image->target->version_script)
        vec_push(writer->scratch, &files, writer_source(writer, image->target->version_script));
    return files;
}

// `holds` are the summaries and the .load files that tell whether it has initialisers.
static void write_interface(const Writer *writer, const char *name, const char *file,
                            const Image *like, Strings holds)
{
    const TargetSpec *declared = spec_target(writer->spec, like->target);
    const char *anchor = name == like->name ? spec_image(writer->spec, like)->anchor : NULL;
    anchor = anchor ? anchor : declared->anchor ? declared->anchor : declared->spare_anchor;
    Arena *scratch = writer->scratch;
    NinjaEdge edge = {.rule = "interface",
                      .outputs = STRINGS(interface_of(scratch, name)),
                      .inputs = STRINGS(file)};
    Strings flags = {0}, kept = {0};
    if (spec_image(writer->spec, like)->may_be_unresolved)
        vec_push(scratch, &flags, "--imports");
    if (like->kept_if_registering) {
        bool is_dll = model_rules(writer->spec->model)->has_import_libraries;
        const char *key = is_dll ? "link.need_anchor" : "link.kept_library";
        toolchain_fill(scratch, &kept, toolchain_words(&writer->spec->toolchain, key),
                       is_dll ? anchor : file);
        vec_push(scratch, &flags, text_concat(scratch, "--load=", shell_join(scratch, kept)));
        if (like->links_initializers)
            vec_push(scratch, &flags, "--registers");
        vec_push(scratch, &edge.implicit_outputs, link_load_file(scratch, name));
    }
    ninja_edge(writer->out, &edge);
    ninja_bind(writer->out, "flags", flags);
    ninja_bind(writer->out, "holds", holds);
}

static Strings holdings(Arena *scratch, const Image *image)
{
    Strings holds = {0};
    if (image_is_lazy(image))
        return holds;
    vec_push(scratch, &holds, image->summary);
    EACH (link, image->links) {
        if (link.image->kept_if_registering)
            vec_push(scratch, &holds, link_load_file(scratch, link.image->name));
        else if (link.image->keep)
            vec_push(scratch, &holds, link.image->summary);
    }
    return holds;
}

// Returns a response file, which names the object of the spare anchors if the DLL needs them.
static const char *write_spare_anchors(const Writer *writer, const Image *image, Strings *inputs)
{
    Arena *scratch = writer->scratch;
    Buffer text = {.arena = scratch};
    EACH (anchor, spec_image(writer->spec, image)->spare_anchors)
        buffer_printf(&text, ANCHOR_TEMPLATE, anchor);
    if (!text.size || !spec_target(writer->spec, image->target)->is_linked)
        return NULL;
    const char *name = text_concat(scratch, image->name, ".anchors");
    const char *object =
        writer_support_object(writer, name, &text, layout_private(scratch, name, "o"));
    ninja_bind(writer->out, "description", STRINGS("Prepare", "the", "anchors", "of", image->name));
    const char *file = layout_private(scratch, name, "link");
    ninja_edge(writer->out, &(NinjaEdge){.rule = "if_registering",
                                         .outputs = STRINGS(file),
                                         .inputs = holdings(scratch, image)});
    ninja_bind(writer->out, "words", STRINGS(object));
    vec_append(scratch, inputs, STRINGS(object, file));
    return file;
}

void linking_write_umbrella_interface(const Writer *writer, const Target *library)
{
    Strings holds = {0};
    EACH (image, library->images)
        if (image->kept_if_registering)
            vec_push(writer->scratch, &holds, link_load_file(writer->scratch, image->name));
    write_interface(writer, library->name, library->umbrella, library->images.items[0], holds);
}

// For `cleave split --plan`. The paths go in a set, because a pattern has no way to quote.
static const char *write_plan(const Writer *writer, const Image *image)
{
    Arena *scratch = writer->scratch;
    const Model *model = writer->spec->model;
    Buffer text = {.arena = scratch};
    buffer_add(&text, "local part_of = {\n");
    EACH_REF (source, image->sources) {
        const char *path = path_relative(scratch, model->build_dir,
                                         model_build_path(scratch, model, source->object));
        buffer_printf(&text, "  [\"%s\"] = %zu,\n", text_escape(scratch, path, "\\\""),
                      source->part->index - image->target->parts.items[0]->index);
    }
    buffer_add(&text, "}\nreturn {\n");
    EACH (part, image->parts)
        buffer_printf(
            &text, "  part \"%s\" { match = function(path) return part_of[path] == %zu end%s },\n",
            text_escape(scratch, part->name, "\\\""),
            part->index - image->target->parts.items[0]->index,
            part->is_lazy ? ", lazy = true" : "");
    buffer_add(&text, "}\n");
    return writer_support_file(writer, image->name, "plan.lua", &text);
}

static void write_link(const Writer *writer, const Image *image, Bytes objects)
{
    Arena *scratch = writer->scratch;
    const ImageSpec *linked = spec_image(writer->spec, image);
    const char *own_check = linked->serves_tool ? write_own_check(writer, image) : NULL;
    if (linked->export_list)
        write_export_list(writer, image);
    const char *device =
        linked->device_link.count ? write_device_link(writer, image, own_check) : NULL;
    const char *support = write_support(writer, image);

    NinjaEdge edge = {.rule = "link",
                      .outputs = STRINGS(image->file),
                      .first_inputs = objects,
                      .implicit_inputs = link_prerequisites(writer, image)};
    Strings after = {0};
    marked_start_add_to_link(writer, image, &edge, &after);
    if (device)
        vec_push(scratch, &edge.inputs, device);
    if (support)
        vec_push(scratch, &edge.inputs, support);
    if (image->trampolines)
        vec_push(scratch, &edge.implicit_inputs, write_lazy_start(writer, image));
    const char *anchors = write_spare_anchors(writer, image, &edge.implicit_inputs);
    if (anchors)
        vec_push(scratch, &after, text_concat(scratch, "@", anchors));
    vec_append(scratch, &after, linked->after);
    if (linked->import_library)
        vec_push(scratch, &edge.implicit_outputs, linked->import_library);
    const char *plan = image_is_divided(image) ? write_plan(writer, image) : NULL;
    if (plan) {
        edge.rule = "split";
        vec_push(scratch, &edge.implicit_inputs, plan);
        EACH (part, image->parts)
            vec_push(scratch, &edge.implicit_outputs, part->file);
    }
    write_checked_edge(writer, edge, own_check);
    ninja_bind(writer->out, "plan", plan ? STRINGS(plan) : (Strings){0});
    if (!plan)
        ninja_bind(writer->out, "placing",
                   STRINGS(layout_private(scratch, image->name, LAYOUT_PLACING_ENDING)));
    ninja_bind(writer->out, "before", linked->before);
    ninja_bind(writer->out, "after", after);
    marked_start_bind(writer, image);
    if (linked->outside_state)
        buffer_printf(writer->out, "  state = %" PRIx64 "\n", linked->outside_state);
    if (image->trampolines)
        write_trampolines(writer, image);
    if (image->kind == KIND_SHARED)
        write_interface(writer, image->name, image->trampolines ? image->trampolines : image->file,
                        image, holdings(scratch, image));
}

static Bytes list_objects(Arena *arena, const Image *image)
{
    Buffer list = {.arena = arena};
    EACH_REF (source, image->sources) {
        if (source->is_plain) {
            buffer_add_char(&list, ' ');
            buffer_add(&list, source->object);
        } else {
            ninja_path(&list, source->object);
        }
    }
    return buffer_bytes(&list);
}

void linking_write_image(const Writer *writer, const Image *image)
{
    Bytes objects = list_objects(writer->scratch, image);
    ninja_edge(writer->out, &(NinjaEdge){.rule = "scan",
                                         .outputs = STRINGS(image->summary),
                                         .first_inputs = objects,
                                         .implicit_inputs = writer->cleave});
    if (image->kind == KIND_STATIC)
        ninja_edge(writer->out, &(NinjaEdge){.rule = "archive",
                                             .outputs = STRINGS(image->file),
                                             .first_inputs = objects});
    else
        write_link(writer, image, objects);
}
