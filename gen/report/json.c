#include "base/json.h"
#include "report/report.h"

static void put_sizes(Json *json, uint64_t total, const uint64_t *sizes)
{
    json_put_number(json, "size", total);
    json_put_number(json, "code", sizes[SECTION_CODE]);
    json_put_number(json, "data", sizes[SECTION_DATA]);
    json_put_number(json, "gpu", sizes[SECTION_GPU]);
}

static void put_gauge(Json *json, Gauge gauge)
{
    json_begin_object(json, NULL);
    json_put_string(json, "name", gauge.name);
    json_put_string(json, "unit", gauge.in_bytes ? "bytes" : "symbols");
    json_put_number(json, "used", gauge.used);
    json_put_number(json, "limit", gauge.limit);
    json_put_number(json, "headroom", gauge.used < gauge.limit ? gauge.limit - gauge.used : 0);
    json_end_object(json);
}

static void put_profile(Json *json, const Profile *profile)
{
    const Image *image = profile->node->image;
    json_begin_object(json, NULL);
    json_put_string(json, "name", image->name);
    json_put_string(json, "kind", report_kind_name(image->kind));
    json_put_string(json, "target", image->target->name);
    json_put_string(json, "file", image->file);
    json_put_number(json, "sources", image->sources.count);
    json_put_bool(json, "read", node_is_whole(profile->node));
    put_sizes(json, profile->size, profile->node->sizes);
    json_put_number(json, "exports", profile->exports);
    json_begin_array(json, "limits");
    EACH (gauge, profile->gauges)
        put_gauge(json, gauge);
    json_end_array(json);
    json_begin_array(json, "largest_sources");
    EACH (unit, profile->largest) {
        json_begin_object(json, NULL);
        json_put_string(json, "source", unit->label);
        put_sizes(json, sections_total(unit->object->sizes), unit->object->sizes);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void put_crossing(Json *json, Crossing crossing)
{
    const Import *import = crossing.import;
    const Definition *provider = import->provider;
    json_begin_object(json, NULL);
    json_put_string(json, "symbol", import->name->text);
    json_put_string(json, "name", crossing.name);
    json_put_bool(json, "exported", provider->exposure == EXPORTED || provider->node->is_archive);
    json_put_string(json, "defined_in", provider->unit->label);
    json_begin_array(json, "used_by");
    EACH (use, import->uses)
        json_put_string(json, NULL, use.unit->label);
    json_end_array(json);
    json_end_object(json);
}

static void put_edge(Json *json, const Boundary *edge)
{
    json_begin_object(json, NULL);
    json_put_string(json, "from", edge->from->name);
    json_put_string(json, "to", edge->to->name);
    json_put_string(json, "summary", report_describe_edge(json->out->arena, edge));
    json_put_bool(json, "linked", edge->linked);
    json_put_number(json, "members", edge->members);
    json_begin_array(json, "symbols");
    EACH (crossing, edge->crossings)
        put_crossing(json, crossing);
    json_end_array(json);
    json_end_object(json);
}

void report_print_json(Buffer *out, const Report *report, bool compact)
{
    Json *json = &(Json){.out = out, .compact = compact};
    json_begin_object(json, NULL);
    findings_put_json(json, report->findings);
    json_put_string(json, "project", report->model->name);
    json_put_string(json, "os", report->model->platform.os);
    json_put_string(json, "arch", report->model->platform.arch);
    json_begin_array(json, "images");
    EACH_REF (profile, report->profiles)
        put_profile(json, profile);
    json_end_array(json);
    json_begin_array(json, "edges");
    EACH_REF (edge, report->edges)
        put_edge(json, edge);
    json_end_array(json);
    json_end_object(json);
}
