#include "emit/writer.h"

#include "base/path.h"

const char *writer_source(const Writer *writer, const char *path)
{
    return layout_from_build(writer->scratch, writer->spec->paths, path);
}

const char *writer_support_file(const Writer *writer, const char *name, const char *ending,
                                const Buffer *contents)
{
    const char *file = layout_private(writer->scratch, name, ending);
    batch_add(writer->batch, model_build_path(writer->batch->arena, writer->spec->model, file),
              contents->data, contents->size);
    return file;
}

const char *writer_support_object(const Writer *writer, const char *name, const Buffer *text,
                                  const char *object)
{
    const char *source = writer_support_file(writer, name, "c", text);
    ninja_edge(writer->out, &(NinjaEdge){.rule = writer_compile_rule(writer->scratch,
                                                                     writer->spec->support_compile),
                                         .outputs = STRINGS(object),
                                         .inputs = STRINGS(source)});
    return object;
}

const char *writer_compile_rule(Arena *arena, const Compile *compile)
{
    return text_format(arena, "c%zu", compile->index);
}
