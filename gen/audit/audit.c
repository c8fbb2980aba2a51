#include "audit/audit.h"

#include "audit/auditor.h"
#include "base/size.h"
#include "check/limits.h"

enum { WARNING_PERCENT = 90 };

static void warn_near_limit(const Auditor *auditor, const Binary *binary, size_t exports)
{
    Finding *finding = findings_add(auditor->findings, CODE_LIBRARY_TOO_LARGE, "", binary->name);
    finding->message = text_format(auditor->arena, "%s has %zu exports, and a DLL can have only %d",
                                   binary->name, exports, DLL_EXPORT_LIMIT);
    finding->help = "export less, or split it; `cleave plan --max-exports` proposes parts";
}

static void report_span(const Auditor *auditor, const Binary *binary, Measure *measure)
{
    Span span = span_of_linked(binary->image);
    vec_push(auditor->arena, &measure->figures, (Figure){"span", span.bytes});
    vec_push(auditor->arena, &measure->figures, (Figure){"span_limit", span.limit});
    if (span.bytes >= span.limit / 100)
        buffer_printf(auditor->summary, "; it spans %.1f%% of the %s that its relocations reach",
                      100 * (double)span.bytes / (double)span.limit,
                      size_format(auditor->arena, span.limit));
    limits_report_linked_span(auditor->findings, binary->name, binary->image);
}

// Only a DLL has a limit on exports, but the same sources may be headed for Windows too.
static void report_headroom(const Auditor *auditor, const Binary *binary)
{
    Arena *arena = auditor->arena;
    size_t exports = binary_count_exports(binary), percent = exports * 100 / DLL_EXPORT_LIMIT;
    uint64_t size = sections_total(binary->image->sizes);
    Measure measure = {.image = binary->name};
    vec_push(arena, &measure.figures, (Figure){"size", size});
    vec_push(arena, &measure.figures, (Figure){"exports", exports});
    buffer_printf(auditor->summary, "%s: %s, %zu export%s", binary->name, size_format(arena, size),
                  exports, text_plural(exports));
    if (format_rules(binary->format)->export_limit && binary->image->kind == OBJECT_SHARED &&
        exports <= DLL_EXPORT_LIMIT) {
        vec_push(arena, &measure.figures, (Figure){"export_limit", DLL_EXPORT_LIMIT});
        vec_push(arena, &measure.figures, (Figure){"export_headroom", DLL_EXPORT_LIMIT - exports});
        buffer_printf(auditor->summary, " of %d, headroom for %zu more", DLL_EXPORT_LIMIT,
                      DLL_EXPORT_LIMIT - exports);
        if (percent >= WARNING_PERCENT)
            warn_near_limit(auditor, binary, exports);
    } else if (percent) {
        buffer_printf(auditor->summary, " (%zu%% of the %d that a DLL could have)", percent,
                      DLL_EXPORT_LIMIT);
    }
    if (binary->format == FORMAT_ELF)
        report_span(auditor, binary, &measure);
    buffer_add_char(auditor->summary, '\n');
    vec_push(arena, &auditor->findings->measures, measure);
}

size_t audit_run(AuditOptions options, Findings *findings, Buffer *summary, Diags *diags)
{
    Arena *arena = findings->arena;
    Auditor auditor = {arena, findings, summary, .unused = options.unused};
    size_t errors = diags->errors;
    if (!binaries_read(arena, options.paths, &auditor.given, diags))
        return 0;
    if (!auditor.given.count)
        return diag_error(diags, IN_FILE(options.paths.items[0]), "this script names no library");
    EACH (binary, auditor.given)
        EACH_REF (object, binary->objects)
            if (format_rules(object->format)->needs_dllimport) // only there can names be MSVC's
                EACH_REF (symbol, object->symbols)
                    findings_expect(findings, symbol->name);
    LibraryFinder finder = finder_open(arena, auditor.given, diags);
    EACH (binary, finder.given)
        vec_push(arena, &auditor.loads, load_simulate(&finder, binary));
    EACH (load, auditor.loads) {
        audit_imports(&auditor, load);
        audit_duplicates(&auditor, load);
        audit_overrides(&auditor, load);
        audit_load_time(&auditor, load);
        report_headroom(&auditor, load->order.items[0]->binary);
    }
    Binaries done = {0}; // one archive of each format and machine
    EACH (binary, auditor.given) {
        if (binary->is_import_library)
            buffer_printf(summary, "%s: an import library, with nothing to check\n", binary->name);
        if (binary->image || vec_any(done, other, binary_is_compatible(other, binary)))
            continue;
        vec_push(arena, &done, binary);
        audit_archives(&auditor, binary);
    }
    return diags->errors == errors ? auditor.given.count : 0;
}
