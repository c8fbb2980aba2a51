#include "manifest/facade_link.h"

#include "base/path.h"
#include "manifest/compile.h"
#include "manifest/layout.h"
#include "manifest/link.h"
#include "manifest/link_words.h"
#include "model/link_line.h"

static void add_forwarding(const LinkWords *line, const Facade *facade)
{
    link_words_add(line, "link.forwarder", NULL);
    link_words_add(line, "link.export_list",
                   layout_private(line->arena, path_base(facade->file), "def"));
    link_words_add(line, "link.import_library", facade->import_library);
    EACH (image, facade->images) {
        link_words_add(line, "link.input", link_input(line->spec, image));
        if (spec_image(line->spec, image)->anchor)
            link_words_add(line, "link.need_anchor", spec_image(line->spec, image)->anchor);
    }
}

// A filter takes its versions from its parts, and a linker takes only one script.
static void add_facade_flags(const LinkWords *line)
{
    Arena *arena = line->arena;
    Strings flags = settings_words(arena, line->spec->settings->variables, "LDFLAGS");
    LinkLine parsed = link_line_parse_flags(arena, flags, line->spec->model->build_dir);
    if (!parsed.policy.version_scripts.count) {
        link_words_append(line, flags);
        return;
    }
    EACH (argument, parsed.arguments)
        if (!strings_contain(parsed.policy.version_scripts, argument.value))
            link_words_append(line, argument.words);
}

// A filter's inputs are not known until its parts have been linked; see cli/commands/step_filter.c.
static void link_facade(Arena *arena, const Spec *spec, Facade *facade)
{
    if (!facade_is_linked(facade))
        return;
    LinkWords line = {.arena = arena, .spec = spec, .words = &facade->command};
    if (link_words_add_driver(&line, LANGUAGE_C))
        link_words_append(&line, compile_machine_flags(arena, spec));
    link_words_add(&line, "link.shared", NULL);
    link_words_add(&line, "link.soname", path_base(facade->file));
    add_facade_flags(&line);
    EACH (image, facade->images)
        if (image_has_trampolines_in(image, facade->file))
            link_words_append(&line, link_trampolines(arena, image));
    if (facade->kind == FACADE_FORWARDER) {
        add_forwarding(&line, facade);
    } else if (facade->kind == FACADE_REEXPORTER) {
        // lld follows a re-export through @loader_path only if a slash comes next.
        link_words_add(&line, "link.rpath_relative", ".");
        EACH (image, facade->images)
            link_words_add(&line, "link.reexport", image->file);
    }
}

void facade_link_plan(Arena *arena, const Spec *spec)
{
    EACH (target, spec->model->targets)
        EACH_REF (facade, spec_target(spec, target)->facades)
            link_facade(arena, spec, facade);
}
