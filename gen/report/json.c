#include <inttypes.h>

#include "report/report.h"

static void put_sizes(Json *json, uint64_t total, const uint64_t *sizes)
{
    json_put(json, "size: %" PRIu64 ", code: %" PRIu64 ", data: %" PRIu64 ", gpu: %" PRIu64, total,
             sizes[SECTION_CODE], sizes[SECTION_DATA], sizes[SECTION_GPU]);
}

static void put_gauge(Json *json, Gauge gauge)
{
    json_put(json, "{name: %s, unit: %s", gauge.name, gauge.in_bytes ? "bytes" : "symbols");
    json_put(json, "used: %" PRIu64 ", limit: %" PRIu64 ", headroom: %" PRIu64 "}", gauge.used,
             gauge.limit, gauge.used < gauge.limit ? gauge.limit - gauge.used : 0);
}

static void put_profile(Json *json, const Profile *profile)
{
    const Image *image = profile->node->image;
    json_put(json, "{name: %s, kind: %s", image->name, report_kind_name(image->kind));
    json_put(json, "target: %s, file: %s", image->target->name, image->file);
    json_put(json, "sources: %zu, read: %d", image->sources.count, node_is_whole(profile->node));
    put_sizes(json, profile->size, profile->node->sizes);
    json_put(json, "exports: %" PRIu64 ", limits: [", profile->exports);
    EACH (gauge, profile->gauges)
        put_gauge(json, gauge);
    json_put(json, "], largest_sources: [");
    EACH (unit, profile->largest) {
        json_put(json, "{source: %s", unit->label);
        put_sizes(json, sections_total(unit->object->sizes), unit->object->sizes);
        json_put(json, "}");
    }
    json_put(json, "]}");
}

static void put_crossing(Json *json, Crossing crossing)
{
    const Definition *provider = crossing.import->provider;
    json_put(json, "{symbol: %s, name: %s", crossing.import->name->text, crossing.name);
    json_put(json, "exported: %d", provider->exposure == EXPORTED || provider->node->is_archive);
    json_put(json, "defined_in: %s, used_by: [", provider->unit->label);
    EACH (use, crossing.import->uses)
        json_put(json, "%s", use.unit->label);
    json_put(json, "]}");
}

static void put_edge(Json *json, const Boundary *edge)
{
    json_put(json, "{from: %s, to: %s", edge->from->name, edge->to->name);
    json_put(json, "summary: %s", report_describe_edge(json->out->arena, edge));
    json_put(json, "linked: %d, members: %zu, symbols: [", edge->linked, edge->members);
    EACH (crossing, edge->crossings)
        put_crossing(json, crossing);
    json_put(json, "]}");
}

void report_print_json(Buffer *out, const Report *report, bool compact)
{
    const Model *model = report->model;
    Json *json = &(Json){.out = out, .compact = compact};
    json_put(json, "{");
    findings_put_json(json, report->findings);
    json_put(json, "project: %s, os: %s, arch: %s, images: [", model->name, model->platform.os,
             model->platform.arch);
    EACH_REF (profile, report->profiles)
        put_profile(json, profile);
    json_put(json, "], edges: [");
    EACH_REF (edge, report->edges)
        put_edge(json, edge);
    json_put(json, "]}");
}
