#include "cli/explain_target.h"

static void describe_image(Buffer *out, const Image *image)
{
    size_t count = image->sources.count + image->unbuilt.count;
    buffer_printf(out, "  makes %s, from %zu source%s\n", image->file, count, text_plural(count));
    Strings linked = {0};
    EACH (link, image->links)
        vec_push(out->arena, &linked, link.image->name);
    strings_sort_unique(&linked);
    if (linked.count)
        buffer_printf(out, "    which links %s\n", strings_join(out->arena, linked, ", "));
}

static void describe_reasons(Buffer *out, Strings reasons)
{
    if (reasons.count)
        buffer_add(out, "  because:\n");
    EACH (reason, reasons)
        buffer_printf(out, "    %s\n", reason);
}

static void describe_headers(Buffer *out, const Target *target)
{
    buffer_printf(out, "  public headers:%s\n", target->headers.count ? "" : " none");
    EACH (header, target->headers)
        buffer_printf(out, "    %s\n", header);
    describe_reasons(out, target->header_reasons);
}

void explain_target(Buffer *out, const Target *target)
{
    static const char *const kinds[] = {[KIND_SHARED] = "a shared library",
                                        [KIND_STATIC] = "a static library",
                                        [KIND_INTERFACE] = "an interface library",
                                        [KIND_MODULE] = "a module",
                                        [KIND_EXECUTABLE] = "an executable"};
    buffer_printf(out, "%s is %s", target->name, kinds[target->kind]);
    if (target->place.file)
        buffer_printf(out, ", declared in %s", target->place.file);
    if (target->place.line)
        buffer_printf(out, ":%u", target->place.line);
    buffer_add_char(out, '\n');
    EACH (image, target->images)
        describe_image(out, image);
    if (target->api.macro || target->api_reasons.count)
        buffer_printf(out, "  export macro: %s\n", target->api.macro ? target->api.macro : "none");
    describe_reasons(out, target->api_reasons);
    if (target->headers.count || target->header_reasons.count)
        describe_headers(out, target);
}
