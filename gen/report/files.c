// A report on files that no build describes. An archive is taken for the library that it would
// make.
#include "import/files.h"
#include "base/path.h"
#include "check/limits.h"
#include "report/report.h"

static bool read_library(Arena *arena, const char *path, BareLibrary *library, Diags *diags)
{
    *library = (BareLibrary){.name = path_base(path)};
    if (!object_read_with(arena, path, (ReadOptions){.symbols_only = true}, &library->objects,
                          diags))
        return false;
    return library->objects.count ||
           diag_error(diags, IN_FILE(path), "this archive has no objects");
}

static const char *kind_of(const Object *first)
{
    if (first->kind == OBJECT_RELOCATABLE)
        return first->member ? report_kind_name(KIND_STATIC) : "object";
    return report_kind_name(first->kind == OBJECT_SHARED ? KIND_SHARED : KIND_EXECUTABLE);
}

bool report_on_files(GpuProfiler *profiler, Strings paths, Findings *findings, Report *report)
{
    Arena *arena = profiler->arena;
    BareLibraries libraries = {NEW_ARRAY(arena, BareLibrary, paths.count), paths.count, 0};
    Map names = {0};
    bool has_namesakes = false;
    for (size_t i = 0; i < paths.count; i++) {
        if (!read_library(arena, paths.items[i], &libraries.items[i], profiler->diags))
            return false;
        has_namesakes |= !map_add(arena, &names, libraries.items[i].name);
    }
    for (size_t i = 0; i < paths.count && has_namesakes; i++)
        libraries.items[i].name = paths.items[i];

    const Graph *graph =
        files_load_graph(arena, libraries, (GraphOptions){.lists_linked_imports = true});
    EACH (node, graph->nodes)
        limits_report_span(findings, graph, node);
    findings_settle(findings);
    *report = report_make(profiler, graph, findings);
    report->os = model_rules(graph->model)->os;
    report->name =
        paths.count == 1 ? libraries.items[0].name : text_format(arena, "%zu files", paths.count);
    for (size_t i = 0; i < paths.count; i++) {
        Profile *profile = &report->profiles.items[i];
        const Object *first = &libraries.items[i].objects.items[0];
        profile->kind = kind_of(first);
        profile->file = paths.items[i];
        if (first->kind != OBJECT_RELOCATABLE)
            profile->sources = profile->largest.count = 0;
    }
    return true;
}
