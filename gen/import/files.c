#include "import/files.h"

#include "base/path.h"

const char *files_label(Arena *arena, const Object *object)
{
    const char *file = object->path ? path_base(object->path) : "";
    return object->member ? text_format(arena, "%s(%s)", file, object->member) : file;
}

const char *files_lasting_name(Arena *arena, const char *object)
{
    const char *ending = strstr(object, ".so."), *end = ending ? strstr(ending, ".p/") : NULL;
    const char *version = end ? ending + strlen(".so") : NULL;
    if (!end || version + strspn(version, ".0123456789") != end + 1)
        return object;
    return text_format(arena, "%.*s%s", (int)(version - object), object, end);
}

static void add_library(Arena *arena, Model *model, BareLibrary library)
{
    Target *target = model_add_target(arena, model, library.name, KIND_SHARED);
    Image *image = model_add_image(arena, model, target, library.name);
    image->infers_links = true;
    // What is not marked is taken to be private, although MinGW would export it from some DLLs.
    vec_append(arena, &image->link_command, STRINGS("cc", "-Wl,--exclude-all-symbols"));
    vec_append(arena, &image->link_command, library.link_flags);
    vec_reserve(arena, &image->sources, library.objects.count);
    EACH_REF (object, library.objects)
        vec_push(arena, &image->sources, (Source){.path = files_label(arena, object)});
}

Graph *files_load_graph(Arena *arena, BareLibraries libraries, GraphOptions options)
{
    Model *model = NEW(arena, Model);
    Objects *objects = NEW_ARRAY(arena, Objects, libraries.count);
    EACH (library, libraries) {
        const Object *first = &library.objects.items[0];
        model->platform = (Platform){.arch = first->arch, .format = first->format};
        objects[model->images.count] = library.objects;
        add_library(arena, model, library);
    }
    options.objects = objects;
    // With no file left to read, nothing can go wrong.
    return graph_load(arena, model, model->images, options, &(Diags){.arena = arena});
}
