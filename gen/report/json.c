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

static void put_shares(Json *json, const char *key, GpuShares shares)
{
    json_put(json, "%s: [", key);
    EACH (share, shares)
        json_put(json, "{name: %s, count: %" PRIu64 ", stored: %" PRIu64 ", full: %" PRIu64 "}",
                 share.name, share.count, share.stored, share.full);
    json_put(json, "]");
}

static void put_advice(Json *json, GpuAdvice advice)
{
    json_put(json, "{action: %s, saves: %" PRIu64 ", estimate: %d", advice.action, advice.saves,
             advice.is_estimate);
    json_put(json, "add: %s, remove: %s, caveat: %s}", advice.add, advice.remove, advice.caveat);
}

static void put_gpu(Json *json, const Profile *profile)
{
    const GpuProfile *gpu = &profile->gpu;
    json_put(json, "gpu_code: [");
    EACH (share, gpu->code) {
        json_put(json, "{arch: %s, kind: %s", share.name, gpu_kind_name(share.kind));
        json_put(json, "count: %" PRIu64 ", stored: %" PRIu64 ", full: %" PRIu64 "}", share.count,
                 share.stored, share.full);
    }
    json_put(json, "]");
    if (!profile->sizes[SECTION_GPU])
        return;
    json_put(json, "gpu_other: %" PRIu64 ", gpu_outside_span: %" PRIu64, profile->gpu_other,
             profile->gpu_beyond);
    put_shares(json, "gpu_kinds", gpu->kinds);
    put_shares(json, "gpu_compression", gpu->compressions);
    put_shares(json, "gpu_sections", gpu->sections);
    put_shares(json, "gpu_sources", gpu->sources);
    json_put(json, "gpu_with_zstd: [");
    EACH (share, gpu->code)
        if (share.recompressed)
            json_put(json, "{arch: %s, kind: %s, stored: %" PRIu64 "}", share.name,
                     gpu_kind_name(share.kind), share.recompressed);
    json_put(json, "], gpu_unread: %zu, gpu_kernels: [", gpu->unread);
    EACH (kernel, gpu->kernels)
        json_put(json, "{name: %s, count: %" PRIu64 ", full: %" PRIu64 "}", kernel.name,
                 kernel.count, kernel.full);
    json_put(json, "], gpu_advice: [");
    EACH (advice, gpu->advice)
        put_advice(json, advice);
    json_put(json, "]");
}

static void put_profile(Json *json, const Profile *profile)
{
    const Image *image = profile->node->image;
    json_put(json, "{name: %s, kind: %s", image->name, profile->kind);
    json_put(json, "target: %s, file: %s", image->target->name, profile->file);
    json_put(json, "sources: %zu, read: %d", profile->sources, node_is_whole(profile->node));
    put_sizes(json, profile->size, profile->sizes);
    json_put(json, "exports: %" PRIu64 ", limits: [", profile->exports);
    EACH (gauge, profile->gauges)
        put_gauge(json, gauge);
    json_put(json, "], largest_sources: [");
    EACH (unit, profile->largest) {
        json_put(json, "{source: %s", unit->label);
        put_sizes(json, sections_total(unit->object->sizes), unit->object->sizes);
        json_put(json, "}");
    }
    json_put(json, "]");
    put_gpu(json, profile);
    json_put(json, "}");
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
    Json *json = &(Json){.out = out, .compact = compact};
    json_put(json, "{");
    findings_put_json(json, report->findings);
    json_put(json, "bare_files: %d",
             vec_any(report->profiles, profile, profile.node->image->infers_links));
    json_put(json, "project: %s, os: %s, arch: %s, images: [", report->name, report->os,
             report->arch);
    EACH_REF (profile, report->profiles)
        put_profile(json, profile);
    json_put(json, "], edges: [");
    EACH_REF (edge, report->edges)
        put_edge(json, edge);
    json_put(json, "]}");
}
