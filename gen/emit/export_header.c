// A header is the same split or merged: only the defines that a source compiles with differ.
#include "emit/export_header.h"

#include "base/embedded.h"
#include "base/path.h"
#include "manifest/layout.h"
#include "manifest/names.h"

static const char *header_path(Arena *arena, const Model *model, Api api)
{
    return model_build_path(arena, model, path_join(arena, LAYOUT_HEADERS, api.header));
}

static const char *part_includes(Arena *arena, const Model *model, const Target *library)
{
    Buffer lines = {.arena = arena};
    const char *folder = path_folder(arena, header_path(arena, model, library->api));
    EACH (part, library->parts)
        if (part->api.header && part->api.header != library->api.header)
            buffer_printf(&lines, "%s#include \"%s\"\n", lines.size ? "" : "\n",
                          path_relative(arena, folder, header_path(arena, model, part->api)));
    return buffer_text(&lines);
}

// `part` is NULL for the library's own header.
static void write_header(Batch *batch, const Model *model, const Target *library, const Part *part)
{
    Arena scratch = {0};
    Api api = part ? part->api : library->api;
    const char *name = part ? part->name : library->name, *stem = api_macro_stem(&scratch, name);
    const char *disabled = text_format(&scratch, "defined(%s_NO_EXPORT)", stem);
    if (part)
        disabled = text_format(&scratch, "%s || defined(%s_NO_EXPORT)", disabled,
                               api_macro_stem(&scratch, library->name));
    const char *text = embedded_fill(
        &scratch,
        library->kind == KIND_SHARED ? "templates/export.h.in" : "templates/export_static.h.in",
        STRINGS("TITLE", name, "STEM", stem, "API", api.macro, "DEFINE", api.define, "DISABLED",
                disabled, "INCLUDES", part ? "" : part_includes(&scratch, model, library)));
    batch_add(batch, header_path(batch->arena, model, api), text, strlen(text));
    arena_free(&scratch);
}

void export_headers_write(Batch *batch, const Spec *spec)
{
    batch_add_folder(batch, model_build_path(batch->arena, spec->model, LAYOUT_HEADERS));
    EACH (target, spec->model->targets) {
        if (target->api.header)
            write_header(batch, spec->model, target, NULL);
        EACH (part, target->parts)
            if (part->api.header && spec_target(spec, target)->declares_parts)
                write_header(batch, spec->model, target, part);
    }
}
