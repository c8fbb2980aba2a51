#include <inttypes.h>

#include "check/finding.h"

static void put_finding(Json *json, const Finding *finding, const char *help)
{
    json_put(json, "{code: %s, severity: %s", code_table[finding->code].name,
             level_name(finding->level));
    json_put(json, "symbol: %s, name: %s", finding->symbol, finding->name);
    json_put(json, "image: %s, defined_in: %s, used_by: [", finding->image, finding->defined_in);
    EACH (user, finding->used_by)
        json_put(json, "{image: %s, source: %s}", user.image, user.source);
    Place place = finding->location;
    if (place.file)
        json_put(json, "], location: {file: %s, line: %u}", place.file, place.line);
    else
        json_put(json, "], location: null");
    json_put(json, "message: %s", finding->message);
    json_put_strings(json, "notes", finding->notes);
    json_put(json, "help: %s}", help ? help : "");
}

static void put_measures(Json *json, const Findings *findings)
{
    json_put(json, "images: [");
    EACH (measure, findings->measures) {
        json_put(json, "{name: %s", measure.image);
        EACH (figure, measure.figures)
            json_put(json, "%s: %" PRIu64, figure.key, figure.value);
        json_put(json, "}");
    }
    json_put(json, "]");
}

void findings_put_json(Json *json, const Findings *findings)
{
    json_put(json, "version: %u, skipped: [", 1u);
    EACH (skip, findings->skipped)
        json_put(json, "{check: %s, reason: %s}", skip.check, skip.reason);
    json_put(json, "], suppressed: %zu, baselined: %zu", findings->suppressed, findings->baselined);
    if (findings->measures.count)
        put_measures(json, findings);
    json_put(json, "findings: [");
    EACH (finding, findings->list)
        put_finding(json, finding, finding_help(findings, finding));
    json_put(json, "]");
}

void findings_print_json(Buffer *out, const Findings *findings)
{
    Json json = {.out = out};
    json_put(&json, "{");
    findings_put_json(&json, findings);
    json_put(&json, "}");
}
