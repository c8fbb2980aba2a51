#include "base/json.h"
#include "check/finding.h"

static void put_finding(Json *json, const Finding *finding, const char *help)
{
    json_begin_object(json, NULL);
    json_put_string(json, "code", code_table[finding->code].name);
    json_put_string(json, "severity", level_name(code_table[finding->code].level));
    json_put_string(json, "symbol", finding->symbol);
    json_put_string(json, "name", finding->name);
    json_put_string(json, "image", finding->image);
    json_put_string(json, "defined_in", finding->defined_in);
    json_begin_array(json, "used_by");
    EACH (user, finding->used_by) {
        json_begin_object(json, NULL);
        json_put_string(json, "image", user.image);
        json_put_string(json, "source", user.source);
        json_end_object(json);
    }
    json_end_array(json);
    if (finding->location.file) {
        json_begin_object(json, "location");
        json_put_string(json, "file", finding->location.file);
        json_put_number(json, "line", finding->location.line);
        json_end_object(json);
    } else {
        json_put_string(json, "location", NULL);
    }
    json_put_string(json, "message", finding->message);
    json_put_strings(json, "notes", finding->notes);
    json_put_string(json, "help", help ? help : "");
    json_end_object(json);
}

static void put_measures(Json *json, const Findings *findings)
{
    json_begin_array(json, "images");
    EACH (measure, findings->measures) {
        json_begin_object(json, NULL);
        json_put_string(json, "name", measure.image);
        EACH (figure, measure.figures)
            json_put_number(json, figure.key, figure.value);
        json_end_object(json);
    }
    json_end_array(json);
}

void findings_put_json(Json *json, const Findings *findings)
{
    json_put_number(json, "version", 1);
    json_begin_array(json, "skipped");
    EACH (skip, findings->skipped) {
        json_begin_object(json, NULL);
        json_put_string(json, "check", skip.check);
        json_put_string(json, "reason", skip.reason);
        json_end_object(json);
    }
    json_end_array(json);
    json_put_number(json, "suppressed", findings->suppressed);
    json_put_number(json, "baselined", findings->baselined);
    if (findings->measures.count)
        put_measures(json, findings);
    json_begin_array(json, "findings");
    EACH (finding, findings->list)
        put_finding(json, finding, finding_help(findings, finding));
    json_end_array(json);
}

void findings_print_json(Buffer *out, const Findings *findings)
{
    Json json = {.out = out};
    json_begin_object(&json, NULL);
    findings_put_json(&json, findings);
    json_end_object(&json);
}
